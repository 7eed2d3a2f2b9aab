import type { Component } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { listNamedArguments } from './arguments.ts';
import type { ConfigContext } from './config-context.ts';
import { dropsKubeadmGate, pruneSwitches } from './drop-rules.ts';
import { removeWithEmptyParents } from './edits.ts';
import { upgradeFlags } from './flags.ts';

export const KUBEADM_GROUP = 'kubeadm.k8s.io';

/**
 * The fields of kubeadm's kinds that hold arguments. etcd has no component, since its flags do not depend on the minor.
 */
export const ARGUMENT_FIELDS: readonly { path: readonly string[]; component?: Component }[] = [
  { path: ['apiServer', 'extraArgs'], component: 'kube-apiserver' },
  { path: ['controllerManager', 'extraArgs'], component: 'kube-controller-manager' },
  { path: ['scheduler', 'extraArgs'], component: 'kube-scheduler' },
  { path: ['nodeRegistration', 'kubeletExtraArgs'], component: 'kubelet' },
  { path: ['etcd', 'local', 'extraArgs'] },
];

const DOCKERSHIM_GONE_IN = 24;
const DEFAULT_CONTROL_PLANE_TIMEOUT = /^(?:4m(?:0s)?|240s)$/;

export function listArgumentFields(root: Cursor): Cursor[] {
  return ARGUMENT_FIELDS.map(({ path }) => root.at(...path)).filter(({ isSet }) => isSet);
}

function upgradeSocket(context: ConfigContext, socket: Cursor): void {
  const { text } = socket;
  if (text === undefined || context.to < DOCKERSHIM_GONE_IN) return;
  if (text.endsWith('/dockershim.sock')) {
    const fix = 'Install containerd, CRI-O or cri-dockerd on the node, and name its socket here.';
    context.report('error', 'dockershim-removed', socket, `${context.targetName} has no dockershim.`, fix);
  } else if (text.startsWith('/')) {
    context.reportChange(
      'kubeadm-field',
      socket,
      'Added the scheme unix:// to criSocket, because a bare path is deprecated.',
    );
    socket.set(`unix://${text}`);
  }
}

/** Upgrades the settings that depend on the target minor, in any version of kubeadm's API. */
export function upgradeSettings(context: ConfigContext, root: Cursor): void {
  for (const { path, component } of ARGUMENT_FIELDS)
    if (component !== undefined) upgradeFlags(context, component, listNamedArguments(root.at(...path)));
  pruneSwitches(context, root.at('featureGates'), dropsKubeadmGate);
  for (const parent of [root, root.at('nodeRegistration')]) upgradeSocket(context, parent.at('criSocket'));
  for (const parent of [root, root.at('apply'), root.at('plan'), root.at('diff')]) {
    const version = parent.at('kubernetesVersion');
    context.checkPinnedVersion(version, version.text);
  }
}

export function dropV1beta2Fields(context: ConfigContext, root: Cursor): void {
  const fields = [
    { at: root.at('useHyperKubeImage'), lost: 'true', effect: 'Each component runs from its own image.' },
    { at: root.at('dns', 'type'), lost: 'kube-dns', effect: 'kubeadm installs CoreDNS in place of kube-dns.' },
  ];
  for (const { at, lost: significantValue, effect } of fields.filter((field) => field.at.exists)) {
    const loss =
      String(at.value) === significantValue
        ? { effect, fix: 'Check that the nodes can pull those images.' }
        : undefined;
    context.reportDropped('kubeadm-field', at, `Dropped ${at.path.join('.')}, which v1beta3 and later lack.`, loss);
    removeWithEmptyParents(at);
  }
}

/** `companions` are the documents that kubeadm reads together with this one. */
export function moveTimeouts(context: ConfigContext, root: Cursor, companions: readonly Cursor[]): void {
  const discovery = root.at('discovery', 'timeout');
  if (discovery.exists) {
    context.reportChange('kubeadm-field', discovery, 'Moved discovery.timeout to timeouts.discovery.');
    if (discovery.isSet) root.at('timeouts', 'discovery').setDefault(discovery.takeExcerpt());
    removeWithEmptyParents(discovery);
  }
  const controlPlane = root.at('apiServer', 'timeoutForControlPlane');
  if (!controlPlane.exists) return;
  const timeout = controlPlane.text;
  const nodeConfigs = companions.filter((other) => /^(?:Init|Join)Configuration$/.test(other.at('kind').text ?? ''));
  const field = 'timeouts.controlPlaneComponentHealthCheck';
  if (timeout === undefined || DEFAULT_CONTROL_PLANE_TIMEOUT.test(timeout)) {
    context.reportChange('kubeadm-field', controlPlane, 'Dropped timeoutForControlPlane, which had the default value.');
  } else if (nodeConfigs.length > 0) {
    for (const nodeConfig of nodeConfigs) nodeConfig.at(...field.split('.')).setDefault(timeout);
    context.reportChange('kubeadm-field', controlPlane, `Moved timeoutForControlPlane to ${field}.`);
  } else {
    context.reportDropped('kubeadm-field', controlPlane, 'Dropped timeoutForControlPlane, which v1beta4 lacks.', {
      effect: 'There is no InitConfiguration or JoinConfiguration here to move it to.',
      fix: `Set ${field} to ${timeout} in your InitConfiguration and JoinConfiguration.`,
    });
  }
  removeWithEmptyParents(controlPlane);
}

import type { Component } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { namedArguments } from './arguments.ts';
import { removeWithEmptied } from './edits.ts';
import { upgradeFlags } from './flags.ts';
import type { Scope } from './scope.ts';
import { dropsKubeadmGate, pruneSwitches } from './switches.ts';

export const KUBEADM_GROUP = 'kubeadm.k8s.io';

/** Where kubeadm's kinds hold arguments. etcd's flags do not follow Kubernetes's versions. */
export const ARGUMENT_PLACES: readonly { path: readonly string[]; component?: Component }[] = [
  { path: ['apiServer', 'extraArgs'], component: 'kube-apiserver' },
  { path: ['controllerManager', 'extraArgs'], component: 'kube-controller-manager' },
  { path: ['scheduler', 'extraArgs'], component: 'kube-scheduler' },
  { path: ['nodeRegistration', 'kubeletExtraArgs'], component: 'kubelet' },
  { path: ['etcd', 'local', 'extraArgs'] },
];

const DOCKERSHIM_GONE_IN = 24;
const DEFAULT_CONTROL_PLANE_TIMEOUT = /^(?:4m(?:0s)?|240s)$/;

export function argumentHolders(root: Cursor): Cursor[] {
  return ARGUMENT_PLACES.map(({ path }) => root.at(...path)).filter(({ isSet }) => isSet);
}

function upgradeSocket(scope: Scope, socket: Cursor): void {
  const { text } = socket;
  if (text === undefined || scope.to < DOCKERSHIM_GONE_IN) return;
  if (text.endsWith('/dockershim.sock')) {
    const fix = 'Install containerd, CRI-O or cri-dockerd on the node, and name its socket here.';
    scope.report('error', 'dockershim-removed', socket, `${scope.target} has no dockershim.`, fix);
  } else if (text.startsWith('/')) {
    scope.changed('kubeadm-field', socket, 'Gave criSocket the scheme unix://, as a bare path is deprecated.');
    socket.set(`unix://${text}`);
  }
}

/** What depends on the target, whichever version of kubeadm's API holds it. */
export function upgradeSettings(scope: Scope, root: Cursor): void {
  for (const { path, component } of ARGUMENT_PLACES)
    if (component !== undefined) upgradeFlags(scope, component, namedArguments(root.at(...path)));
  pruneSwitches(scope, root.at('featureGates'), dropsKubeadmGate);
  for (const holder of [root, root.at('nodeRegistration')]) upgradeSocket(scope, holder.at('criSocket'));
  for (const holder of [root, root.at('apply'), root.at('plan'), root.at('diff')]) {
    const version = holder.at('kubernetesVersion');
    scope.checkPinnedVersion(version, version.text);
  }
}

export function dropV1beta2Fields(scope: Scope, root: Cursor): void {
  const fields = [
    { at: root.at('useHyperKubeImage'), lost: 'true', effect: 'Each component runs from its own image.' },
    { at: root.at('dns', 'type'), lost: 'kube-dns', effect: 'kubeadm installs CoreDNS in place of kube-dns.' },
  ];
  for (const { at, lost, effect } of fields.filter((field) => field.at.exists)) {
    const loss = String(at.value) === lost ? { effect, fix: 'Check that the nodes can pull those images.' } : undefined;
    scope.dropped('kubeadm-field', at, `Dropped ${at.path.join('.')}, which v1beta3 and later lack.`, loss);
    removeWithEmptied(at);
  }
}

/** `companions` are the documents that kubeadm reads together with this one. */
export function moveTimeouts(scope: Scope, root: Cursor, companions: readonly Cursor[]): void {
  const discovery = root.at('discovery', 'timeout');
  if (discovery.exists) {
    scope.changed('kubeadm-field', discovery, 'Moved discovery.timeout to timeouts.discovery.');
    if (discovery.isSet) root.at('timeouts', 'discovery').setDefault(discovery.take());
    removeWithEmptied(discovery);
  }
  const controlPlane = root.at('apiServer', 'timeoutForControlPlane');
  if (!controlPlane.exists) return;
  const timeout = controlPlane.text;
  const heirs = companions.filter((other) => /^(?:Init|Join)Configuration$/.test(other.at('kind').text ?? ''));
  const field = 'timeouts.controlPlaneComponentHealthCheck';
  if (timeout === undefined || DEFAULT_CONTROL_PLANE_TIMEOUT.test(timeout)) {
    scope.changed('kubeadm-field', controlPlane, 'Dropped timeoutForControlPlane, which held the default.');
  } else if (heirs.length > 0) {
    for (const heir of heirs) heir.at(...field.split('.')).setDefault(timeout);
    scope.changed('kubeadm-field', controlPlane, `Moved timeoutForControlPlane to ${field}.`);
  } else {
    scope.dropped('kubeadm-field', controlPlane, 'Dropped timeoutForControlPlane, which v1beta4 lacks.', {
      effect: 'There is no InitConfiguration or JoinConfiguration here to take it.',
      fix: `Set ${field} to ${timeout} in those.`,
    });
  }
  removeWithEmptied(controlPlane);
}

import { type Component, findAdmissionPluginRemoval } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { upgradeAdmissionConfig, upgradeAuditPolicy } from './admission.ts';
import { listNamedArguments, listStringArguments } from './arguments.ts';
import type { ConfigContext } from './config-context.ts';
import { POD_SECURITY_POLICY_LOSS } from './drop-rules.ts';
import { removeWithEmptyParents } from './edits.ts';
import { upgradeFlags } from './flags.ts';

const RKE_SERVICES: Record<string, Component> = {
  'kube-api': 'kube-apiserver',
  'kube-controller': 'kube-controller-manager',
  scheduler: 'kube-scheduler',
  kubelet: 'kubelet',
  kubeproxy: 'kube-proxy',
};
const RKE_ARGUMENTS = ['extra_args', 'extra_args_array', 'win_extra_args', 'win_extra_args_array'];

/** With a `+` after the key, a drop-in file appends to the list. */
const K3S_ARGUMENTS = /^(kube-apiserver|kube-controller-manager|kube-scheduler|kubelet|kube-proxy)-arg\+?$/;

export function isK3sConfig(root: Cursor): boolean {
  return root.keys().some((key) => K3S_ARGUMENTS.test(key));
}

/** This also upgrades RKE2's config, which has the same keys. */
export function upgradeK3s(context: ConfigContext, root: Cursor): void {
  for (const key of root.keys()) {
    const component = K3S_ARGUMENTS.exec(key)?.[1] as Component | undefined;
    if (component !== undefined) upgradeFlags(context, component, listStringArguments(root.at(key)));
  }
}

/** A Docker Compose file also has `services`, but not with these keys. */
export function isRkeConfig(root: Cursor): boolean {
  const services = root.at('services');
  return (
    services.at('kube-api').isMap ||
    Object.keys(RKE_SERVICES).some((name) => services.at(name, 'extra_args').isMap && root.at('nodes').exists) ||
    (root.at('nodes').exists && /-rancher\d/.test(root.at('kubernetes_version').text ?? ''))
  );
}

function dropPodSecurityPolicy(context: ConfigContext, at: Cursor): void {
  const removedIn = findAdmissionPluginRemoval('PodSecurityPolicy');
  if (!at.exists || removedIn === undefined || !context.checkDue(removedIn, at, 'Dropping pod_security_policy')) return;
  const message = `Dropped pod_security_policy, because PodSecurityPolicy is gone from 1.${removedIn}.`;
  context.reportDropped(
    'admission-plugin-removed',
    at,
    message,
    at.value === true ? POD_SECURITY_POLICY_LOSS : undefined,
  );
  removeWithEmptyParents(at);
}

export function upgradeRke(context: ConfigContext, root: Cursor): void {
  const version = root.at('kubernetes_version');
  context.checkPinnedVersion(version, version.text);
  for (const [service, component] of Object.entries(RKE_SERVICES)) {
    for (const key of RKE_ARGUMENTS)
      upgradeFlags(context, component, listNamedArguments(root.at('services', service, key)));
  }
  const api = root.at('services', 'kube-api');
  upgradeAdmissionConfig(context, api.at('admission_configuration'));
  upgradeAuditPolicy(context, api.at('audit_log', 'configuration', 'policy'));
  dropPodSecurityPolicy(context, api.at('pod_security_policy'));
}

import { admissionPluginGoneIn, type Component } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { upgradeAdmissionConfig, upgradeAuditPolicy } from './admission.ts';
import { namedArguments, wordArguments } from './arguments.ts';
import { removeWithEmptied } from './edits.ts';
import { upgradeFlags } from './flags.ts';
import type { Scope } from './scope.ts';
import { POD_SECURITY_POLICY_LOSS } from './switches.ts';

const RKE_SERVICES: Record<string, Component> = {
  'kube-api': 'kube-apiserver',
  'kube-controller': 'kube-controller-manager',
  scheduler: 'kube-scheduler',
  kubelet: 'kubelet',
  kubeproxy: 'kube-proxy',
};
const RKE_ARGUMENTS = ['extra_args', 'extra_args_array', 'win_extra_args', 'win_extra_args_array'];

/** With `+`, a drop-in file adds to the list. */
const K3S_ARGUMENTS = /^(kube-apiserver|kube-controller-manager|kube-scheduler|kubelet|kube-proxy)-arg\+?$/;

export function isK3sConfig(root: Cursor): boolean {
  return root.keys().some((key) => K3S_ARGUMENTS.test(key));
}

/** RKE2's config has the same keys. */
export function upgradeK3s(scope: Scope, root: Cursor): void {
  for (const key of root.keys()) {
    const component = K3S_ARGUMENTS.exec(key)?.[1] as Component | undefined;
    if (component !== undefined) upgradeFlags(scope, component, wordArguments(root.at(key)));
  }
}

/** A Compose file has `services` too, but none with these keys. */
export function isRkeConfig(root: Cursor): boolean {
  const services = root.at('services');
  return (
    services.at('kube-api').isMap ||
    Object.keys(RKE_SERVICES).some((name) => services.at(name, 'extra_args').isMap && root.at('nodes').exists) ||
    (root.at('nodes').exists && /-rancher\d/.test(root.at('kubernetes_version').text ?? ''))
  );
}

function dropPodSecurityPolicy(scope: Scope, at: Cursor): void {
  const goneIn = admissionPluginGoneIn('PodSecurityPolicy');
  if (!at.exists || goneIn === undefined || !scope.needs(goneIn, at, 'Dropping pod_security_policy')) return;
  const message = `Dropped pod_security_policy: PodSecurityPolicy is gone from 1.${goneIn}.`;
  scope.dropped('admission-plugin-removed', at, message, at.value === true ? POD_SECURITY_POLICY_LOSS : undefined);
  removeWithEmptied(at);
}

export function upgradeRke(scope: Scope, root: Cursor): void {
  const version = root.at('kubernetes_version');
  scope.checkPinnedVersion(version, version.text);
  for (const [service, component] of Object.entries(RKE_SERVICES)) {
    for (const key of RKE_ARGUMENTS) upgradeFlags(scope, component, namedArguments(root.at('services', service, key)));
  }
  const api = root.at('services', 'kube-api');
  upgradeAdmissionConfig(scope, api.at('admission_configuration'));
  upgradeAuditPolicy(scope, api.at('audit_log', 'configuration', 'policy'));
  dropPodSecurityPolicy(scope, api.at('pod_security_policy'));
}

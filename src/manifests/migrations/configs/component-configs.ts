import type { Cursor } from '../../edit/cursor.ts';
import { removeWithEmptied } from './edits.ts';
import type { Scope } from './scope.ts';
import { dropsGate, pruneSwitches } from './switches.ts';

const USERSPACE_GONE_IN = 26;

/**
 * Taken from `config/v1alpha1/types.go` of kubernetes/kube-proxy at each tag up to 1.36. No field has been removed from
 * the kubelet's config.
 */
const REMOVED_PROXY_FIELDS = [
  { path: ['conntrack', 'max'], goneIn: 15 },
  { path: ['resourceContainer'], goneIn: 16 },
  { path: ['udpIdleTimeout'], goneIn: USERSPACE_GONE_IN },
];

export function upgradeKubeletConfig(context: Scope, root: Cursor): void {
  pruneSwitches(context, root.at('featureGates'), dropsGate);
}

export function upgradeProxyConfig(context: Scope, root: Cursor): void {
  pruneSwitches(context, root.at('featureGates'), dropsGate);
  for (const { path, goneIn } of REMOVED_PROXY_FIELDS) {
    const [at, name] = [root.at(...path), path.join('.')];
    if (!at.exists || !context.needs(goneIn, at, `Dropping ${name}`)) continue;
    context.changed('config-field-removed', at, `Dropped kube-proxy's ${name}, which is gone from 1.${goneIn}.`);
    removeWithEmptied(at);
  }
  const mode = root.at('mode');
  if (mode.text === 'userspace' && context.to >= USERSPACE_GONE_IN) {
    const message = `kube-proxy's userspace mode was removed in 1.${USERSPACE_GONE_IN}.`;
    context.report('error', 'config-field-removed', mode, message, 'Choose another mode, such as iptables.');
  }
}

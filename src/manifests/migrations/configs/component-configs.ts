import type { Cursor } from '../../edit/cursor.ts';
import { removeWithEmptied } from './edits.ts';
import type { Scope } from './scope.ts';
import { dropsGate, pruneSwitches } from './switches.ts';

const USERSPACE_GONE_IN = 26;

/** From `config/v1alpha1/types.go` of kubernetes/kube-proxy at each tag to 1.36. The kubelet's config lost no field. */
const REMOVED_PROXY_FIELDS = [
  { path: ['conntrack', 'max'], goneIn: 15 },
  { path: ['resourceContainer'], goneIn: 16 },
  { path: ['udpIdleTimeout'], goneIn: USERSPACE_GONE_IN },
];

export function upgradeKubeletConfig(scope: Scope, root: Cursor): void {
  pruneSwitches(scope, root.at('featureGates'), dropsGate);
}

export function upgradeProxyConfig(scope: Scope, root: Cursor): void {
  pruneSwitches(scope, root.at('featureGates'), dropsGate);
  for (const { path, goneIn } of REMOVED_PROXY_FIELDS) {
    const [at, name] = [root.at(...path), path.join('.')];
    if (!at.exists || !scope.needs(goneIn, at, `Dropping ${name}`)) continue;
    scope.changed('config-field-removed', at, `Dropped kube-proxy's ${name}, which is gone from 1.${goneIn}.`);
    removeWithEmptied(at);
  }
  const mode = root.at('mode');
  if (mode.text === 'userspace' && scope.to >= USERSPACE_GONE_IN) {
    const message = `kube-proxy has no userspace mode from 1.${USERSPACE_GONE_IN}.`;
    scope.report('error', 'config-field-removed', mode, message, 'Choose another mode, such as iptables.');
  }
}

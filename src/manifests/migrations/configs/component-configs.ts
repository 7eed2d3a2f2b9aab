import type { Cursor } from '../../edit/cursor.ts';
import type { ConfigContext } from './config-context.ts';
import { dropsGate, pruneSwitches } from './drop-rules.ts';
import { removeWithEmptyParents } from './edits.ts';

const USERSPACE_GONE_IN = 26;

/**
 * Taken from `config/v1alpha1/types.go` of kubernetes/kube-proxy at each tag up to 1.36. No field has been removed from
 * the kubelet's config.
 */
const REMOVED_PROXY_FIELDS = [
  { path: ['conntrack', 'max'], removedIn: 15 },
  { path: ['resourceContainer'], removedIn: 16 },
  { path: ['udpIdleTimeout'], removedIn: USERSPACE_GONE_IN },
];

export function upgradeKubeletConfig(context: ConfigContext, root: Cursor): void {
  pruneSwitches(context, root.at('featureGates'), dropsGate);
}

export function upgradeProxyConfig(context: ConfigContext, root: Cursor): void {
  pruneSwitches(context, root.at('featureGates'), dropsGate);
  for (const { path, removedIn } of REMOVED_PROXY_FIELDS) {
    const [at, name] = [root.at(...path), path.join('.')];
    if (!at.exists || !context.checkDue(removedIn, at, `Dropping ${name}`)) continue;
    context.reportChange(
      'config-field-removed',
      at,
      `Dropped kube-proxy's ${name}, which is gone from 1.${removedIn}.`,
    );
    removeWithEmptyParents(at);
  }
  const mode = root.at('mode');
  if (mode.text === 'userspace' && context.to >= USERSPACE_GONE_IN) {
    const message = `kube-proxy's userspace mode was removed in 1.${USERSPACE_GONE_IN}.`;
    context.report('error', 'config-field-removed', mode, message, 'Choose another mode, such as iptables.');
  }
}

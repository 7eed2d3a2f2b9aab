import template from '../../../templates/swap-off.sh?raw';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { buildHostScript, buildHostScriptChanges, buildShellCondition } from '../common/host-script.ts';
import { buildKubeletChanges } from './config.ts';
import { getKubeadmSetting } from './paths.ts';

const ACCEPT_SWAP = { flag: 'fail-swap-on', field: 'failSwapOn', value: false, preflight: 'Swap' };
const FSTAB_LINE = '^[[:space:]]*[^#[:space:]]+[[:space:]]+[^[:space:]]+[[:space:]]+swap([[:space:]]|$)';
const SERVICES = ['dphys-swapfile', 'zramswap', 'zram-config', 'zram-swap', 'systemd-swap'].map(
  (name) => `${name}.service`,
);

/** Whether the spec asks to leave swap on. */
export function keepsSwap(cluster: Cluster): boolean {
  return cluster.skip.includes('swap-on') || getKubeadmSetting(cluster, 'KubeletConfiguration', 'failSwapOn') === false;
}

/** Applies even if swap is off now: after a plain `swapoff`, it returns at the next boot and stops the kubelet. */
export function buildSwapChanges(cluster: Cluster, node: Node): Change[] {
  if (keepsSwap(cluster)) return buildKubeletChanges(cluster, node, ACCEPT_SWAP);
  const script = buildHostScript(cluster, node, 'swap-off', template, {
    fstabLine: FSTAB_LINE,
    services: SERVICES.join(' '),
  });
  const noFstabLine = buildShellCondition('! grep -Eqs "$1" /etc/fstab', FSTAB_LINE);
  return buildHostScriptChanges(node, script, {
    id: 'swap',
    title: 'Turn swap off, now and at every boot',
    conditions: [
      buildShellCondition('! grep -q ^/ /proc/swaps'),
      noFstabLine,
      buildShellCondition(
        'for unit; do ! ls /etc/systemd/system/*.*/$unit 2>/dev/null || exit 1; done',
        '*.swap',
        ...SERVICES,
      ),
      buildShellCondition(
        '[ -L /etc/systemd/system/swap.target ] || ! ls /run/systemd/generator*/swap.target.*/*.swap 2>/dev/null',
      ),
    ],
    actions: [{ kind: 'back-up', path: '/etc/fstab', unless: noFstabLine }, script.run()],
    advice: 'To keep swap, add swap-on to skip: the kubelet is then configured to allow swap.',
  });
}

import containerdInUse from '../../../templates/containerd-in-use.sh?raw';
import settingInUse from '../../../templates/setting-in-use.sh?raw';
import { KIND_NETWORK_STEP, listNetworkUsers } from '../../distros/kind/network.ts';
import type { Command } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { type Action, NODE_DIR } from '../../model/step.ts';
import type { HostChange } from '../state/ledger.ts';

/** Runs the commands that a script has noted, last first, after the sed program $2 has edited them. */
const UNDO_EDITED = '[ ! -e "$1" ] || { sh -ec "$(tac "$1" | sed -E "$2")" >/dev/null && rm "$1"; }';

/** By the file in which a script has noted its undoing. `edit` takes out what would stop, restart or remove containerd. */
const AROUND_CONTAINERD: Readonly<Record<string, { edit: string; what: string; fix: string }>> = {
  [`${NODE_DIR}/configure-containerd.undo`]: {
    edit: 's/(systemctl daemon-reload) && .*/\\1/',
    what: "containerd runs on with the cluster's settings",
    fix: 'It reads its earlier config at its next restart: sudo systemctl restart containerd',
  },
  [`${NODE_DIR}/install-kubeadm.undo`]: {
    edit: '/containerd|runc|\\/ctr |iptables|container-selinux|kubeusher-docker/d',
    what: 'containerd stays, with its data',
    fix: "The cluster's images are in its namespace k8s.io: sudo ctr --namespace k8s.io images list",
  },
};

const KERNEL_FIX = 'It lasts until the next reboot, unless the host or the program that uses it sets it again.';

/**
 * The actions that take a change back. Others may have come to rely on it since, and then it stays. That is decided
 * here and not in the noted command, so that it also holds for the notes of release 0.1.0.
 */
export function planUndo({ step, undo }: HostChange, command: Command, node: string | null): Action[] {
  const subject = undo?.argv.at(-1) ?? '';
  const unlessInUse = (test: Command, what: string, fix: string): Action => {
    const message = `${what}, because something other than the cluster uses it.`;
    const finding: Finding = { id: 'not-removed', severity: 'warning', message, fix, host: node ?? undefined };
    return { kind: 'run-unless-found', test, command, finding };
  };
  const unlessSet = (key: string, what: string): Action =>
    unlessInUse(buildScriptCommand('setting-in-use', settingInUse, [key]), what, KERNEL_FIX);

  if (step.startsWith('sysctl-')) return [unlessSet(subject, `${subject} keeps its value`)];
  if (step === 'br_netfilter') return [unlessSet('net.bridge.bridge-nf-call-iptables', 'br_netfilter stays loaded')];
  if (step === KIND_NETWORK_STEP) {
    const fix = `Once nothing does, remove it: ${subject} network rm kind`;
    return [unlessInUse(listNetworkUsers(subject), "kind's network stays", fix)];
  }
  const around = AROUND_CONTAINERD[subject];
  if (around === undefined) return [{ kind: 'run', command }];
  return [
    unlessInUse(buildScriptCommand('containerd-in-use', containerdInUse, []), around.what, around.fix),
    // It finds nothing left to do where the action before it has run.
    { kind: 'own-script', name: 'undo-around-containerd', text: UNDO_EDITED, args: [subject, around.edit] },
  ];
}

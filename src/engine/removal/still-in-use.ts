import containerdInUse from '../../../templates/containerd-in-use.sh?raw';
import settingInUse from '../../../templates/setting-in-use.sh?raw';
import { KIND_NETWORK_STEP, listNetworkUsers } from '../../distros/kind/network.ts';
import type { Command } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { type Action, NODE_DIR } from '../../model/step.ts';
import type { HostChange } from '../state/step-state.ts';

/** Runs the undo commands that a script recorded in the file $1, in reverse order, filtered by the sed program $2. */
const UNDO_EDITED = '[ ! -e "$1" ] || { sh -ec "$(tac "$1" | sed -E "$2")" >/dev/null && rm "$1"; }';

/**
 * Keyed by the file in which a script recorded its undo commands. `edit` removes the commands that would stop, restart
 * or remove containerd.
 */
const UNDO_KEEPING_CONTAINERD: Readonly<Record<string, { edit: string; summary: string; fix: string }>> = {
  [`${NODE_DIR}/configure-containerd.undo`]: {
    edit: 's/(systemctl daemon-reload) && .*/\\1/',
    summary: "containerd keeps running with the cluster's settings",
    fix: 'containerd loads its original config when it is restarted: sudo systemctl restart containerd',
  },
  [`${NODE_DIR}/install-kubeadm.undo`]: {
    edit: '/containerd|runc|\\/ctr |iptables|container-selinux|kubeusher-docker/d',
    summary: 'containerd stays, with its data',
    fix: "The cluster's images are in its namespace k8s.io: sudo ctr --namespace k8s.io images list",
  },
};

/** Prints a line for each test in the undo file $1 that finds a user of an add-on's packages. */
const PACKAGES_IN_USE = `[ ! -e "$1" ] || sed -n 's/^# Kept if: //p' "$1" | while IFS= read -r line; do ! sh -c "$line" || echo used; done`;

const KERNEL_FIX =
  'The setting lasts until the next reboot, unless the host or the software that uses it sets it again.';

/**
 * Plans the actions that revert a change. A change that something else now relies on is kept. That is decided here
 * rather than in the recorded command, so that it also applies to the records of release 0.1.0.
 */
export function planUndo({ step, undo }: HostChange, command: Command, node: string | null): Action[] {
  const subject = undo?.argv.at(-1) ?? '';
  const unlessInUse = (test: Command, summary: string, fix: string): Action => {
    const message = `${summary}, because something other than the cluster uses it.`;
    const finding: Finding = { id: 'not-removed', severity: 'warning', message, fix, host: node ?? undefined };
    return { kind: 'run-unless-found', test, command, finding };
  };
  const unlessSettingInUse = (key: string, summary: string): Action =>
    unlessInUse(buildScriptCommand('setting-in-use', settingInUse, [key]), summary, KERNEL_FIX);

  if (step.startsWith('sysctl-')) return [unlessSettingInUse(subject, `${subject} keeps its value`)];
  if (step === 'br_netfilter')
    return [unlessSettingInUse('net.bridge.bridge-nf-call-iptables', 'br_netfilter stays loaded')];
  if (step === KIND_NETWORK_STEP) {
    const fix = `Once nothing uses the network, remove it: ${subject} network rm kind`;
    return [unlessInUse(listNetworkUsers(subject), "kind's network stays", fix)];
  }
  const addon = /\/install-([^/]+)-packages\.undo$/.exec(subject)?.[1];
  if (addon !== undefined) {
    const test = buildScriptCommand('packages-in-use', PACKAGES_IN_USE, [subject]);
    const fix = "Once nothing uses it, remove it with the host's package manager.";
    // The recorded commands have the same tests, and so remove only the other packages.
    return [unlessInUse(test, `A package that was installed for ${addon} stays`, fix), { kind: 'run', command }];
  }
  const partialUndo = UNDO_KEEPING_CONTAINERD[subject];
  if (partialUndo === undefined) return [{ kind: 'run', command }];
  return [
    unlessInUse(buildScriptCommand('containerd-in-use', containerdInUse, []), partialUndo.summary, partialUndo.fix),
    // This does nothing if the previous action ran its command, which deletes the undo file.
    { kind: 'own-script', name: 'undo-around-containerd', text: UNDO_EDITED, args: [subject, partialUndo.edit] },
  ];
}

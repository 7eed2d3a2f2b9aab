import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { afterEach, beforeEach, expect } from 'vitest';
import { type Command, formatShellLine } from '../../src/model/command.ts';
import { type Action, type Condition, NODE_DIR, type Step } from '../../src/model/step.ts';
import { type HostOptions, startHosts } from '../lab/hosts.ts';
import { getSkipReason } from '../lab/skipping.ts';
import type { buildValidPlan } from '../support/plans.ts';

type Planned = ReturnType<typeof buildValidPlan>;

const OWN = {
  packages: [
    'apt-get',
    'apt-mark',
    'dpkg',
    'dpkg-query',
    'rpm',
    'dnf',
    'yum',
    'zypper',
    'rpm-ostree',
    'transactional-update',
  ],
  firewalls: ['ufw', 'firewall-cmd', 'firewall-offline-cmd'],
};
const WATCHED = '/etc /opt /boot /srv /usr/bin /usr/sbin /usr/lib/systemd /var/lib/etcd /var/lib/kubelet';
// useradd keeps the previous state in files that end in a dash.
const STATE = `find ${WATCHED} \\( -type f -o -type l \\) -cnewer /lab/settings ! -name '*-' ! -name .pwd.lock -printf '%m %l ' -exec cksum {} \\; 2>/dev/null | sort -k3
cat /proc/swaps; ls /sys/module; grep -r '' /proc/sys/vm /proc/sys/net /proc/sys/kernel/panic* | sort`;

/** Opens a lab host in a throw-away root, with a minimal runner that applies a plan's steps and reverts them. */
async function openHost(lab: Awaited<ReturnType<typeof startHosts>>, standIns: readonly string[]) {
  const [host] = lab.hosts;
  const own = (name: string) => readFileSync(new URL(`stand-ins/${name}`, import.meta.url), 'utf8');
  for (const name of ['packages', 'firewalls', 'node-programs']) await host.write(`/lab/own/${name}`, own(name));
  const links = Object.entries(OWN).flatMap(([source, names]) =>
    names.map(
      (name) =>
        `rm -f /usr/bin/${name} /usr/sbin/${name}${standIns.includes(name) ? `; ln -s /lab/own/${source} /usr/bin/${name}` : ''}`,
    ),
  );
  await host.run(`chmod 755 /lab/own/*; ${links.join('; ')}
    mkdir -p /srv/packages /srv/held /srv/needed /srv/rules /etc/yum.repos.d /etc/zypp/repos.d; touch /srv/rules/saved /srv/rules/running`);

  const line = ({ argv }: Command, ...more: string[]) => formatShellLine([...argv, ...more]);
  const undoStack: string[][] = [];

  async function isMet(plan: Planned, condition: Condition) {
    if (condition.kind === 'installed')
      return (await host.attempt(`cat ${condition.to}`)).stdout === plan.text(condition.file);
    if (condition.kind === 'uploaded')
      return !(await host.attempt(`cmp ${posix.join('/lab', condition.file)} ${condition.to}`)).failed;
    if (condition.kind !== 'succeeds') throw new Error(`no host step has ${condition.kind}`);
    const { failed, stdout } = await host.attempt(line(condition.command));
    return !failed && (condition.prints === undefined || stdout.split(/\s+/).includes(condition.prints));
  }

  async function areAllMet(plan: Planned, conditions: readonly Condition[]) {
    for (const condition of conditions) if (!(await isMet(plan, condition))) return false;
    return true;
  }

  async function perform(plan: Planned, action: Action) {
    if (action.kind === 'run') await host.run(line(action.command));
    if (action.kind === 'install') await host.write(action.to, plan.text(action.file));
    if (action.kind === 'upload') await host.run(`install -D ${posix.join('/lab', action.file)} ${action.to}`);
    if (action.kind === 'script') {
      await host.write('/lab/script', plan.text(action.file));
      await host.run(formatShellLine(['sh', '/lab/script', ...(action.args ?? [])]));
    }
  }

  /** Runs a step, and returns whether it had anything to do. */
  async function runStep(plan: Planned, step: Step) {
    if (await areAllMet(plan, step.conditions)) return false;
    const [files, commands]: string[][] = [[], []];
    try {
      for (const action of step.actions) {
        if (action.unless !== undefined && (await isMet(plan, action.unless))) continue;
        const { command, remembering } = action.undo ?? {};
        const remembered = remembering ? [(await host.run(line(remembering))).trim()] : [];
        if (command) commands.unshift(line(command, ...remembered));
        if (action.kind === 'install') files.push(`rm -f ${action.to}`);
        await perform(plan, action);
      }
    } finally {
      undoStack.unshift([...files, ...commands]);
    }
    for (const command of step.cleanUp ?? []) await host.run(line(command));
    if (step.reboot === undefined) expect(await areAllMet(plan, step.conditions), step.title).toBe(true);
    return true;
  }

  async function run(plan: Planned, steps: readonly Step[]) {
    const acted: string[] = [];
    for (const step of steps) if (await runStep(plan, step)) acted.push(step.id);
    return acted;
  }

  const stepsOf = (plan: Planned, ids: readonly string[], node = plan.cluster.nodes[0].name) =>
    ids.map((id) => plan.steps.find((step) => step.id === id && step.node === node) ?? expect.fail(`no step ${id}`));
  const state = () => host.run(STATE);

  async function undo() {
    // Each undo runs twice, because an interrupted destroy repeats it.
    for (const command of undoStack.splice(0).flat()) await host.run(`${command} && ${command}`);
    await host.run(`rm -rf ${NODE_DIR}`);
  }

  return {
    ...host,
    stepsOf,
    runSteps: run,
    undo,
    state,
    apply: (plan: Planned, ...ids: string[]) => run(plan, stepsOf(plan, ids)),
    called: async (pattern: RegExp) =>
      (await host.calls()).map(({ call }) => call).filter((call) => pattern.test(call)),
    /** Installs a fake command that records its calls. */
    fake: (name: string, body = '') =>
      host.run(
        `cat >/usr/local/bin/${name} && chmod 755 /usr/local/bin/${name}`,
        `#!/bin/sh\n. /lab/stand-ins/lib/common.sh\n${body}\n`,
      ),
    /** Runs the steps, checks that a second run does nothing, calls `inspect`, and checks that undoing leaves no trace. */
    async roundTrip(plan: Planned, ids: string[], inspect: () => Promise<unknown>) {
      const before = await state();
      expect(await run(plan, stepsOf(plan, ids))).toEqual(ids);
      expect(await run(plan, stepsOf(plan, ids))).toEqual([]);
      await inspect();
      await undo();
      expect(await state()).toBe(before);
      expect(await host.unknownCalls()).toEqual([]);
    },
  };
}

export const APT = ['apt-get', 'apt-mark', 'dpkg', 'dpkg-query'];
export const SELINUX_ON = 'mkdir -p /lab/kernel/sys/fs/selinux && printf 1 >/lab/kernel/sys/fs/selinux/enforce';

/** Returns a function that starts a fresh host with only these package managers and firewalls. */
export function useFreshHost() {
  let skip: (reason: string) => never;
  let stop = async () => {};
  beforeEach((context) => {
    skip = context.skip;
  });
  afterEach(() => stop());
  return async (standIns: readonly string[] = [], options: Partial<HostOptions> = {}) => {
    const lab = await startHosts({ hosts: [{ name: 'node1', ...options }] }).catch((error) =>
      skip(getSkipReason('a lab host', error)),
    );
    stop = lab.stop;
    return openHost(lab, standIns);
  };
}

import type { Facts } from '../../../model/facts.ts';
import { exists, file, folder, output, program } from '../../probe.ts';
import { complaint } from '../../transport/shell-files.ts';
import { type Answers, linesOf, sorted, type Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { parseAssignments } from './assignments.ts';
import { isMac } from './platform.ts';

const SYSTEMD_RUNS = '/run/systemd/system';
const UNITS = ['firewalld', 'nftables', 'NetworkManager', 'fapolicyd'];

const SYSTEMD = exists(SYSTEMD_RUNS);
const FIRST_PROCESS = file('/proc/1/comm');
const OPENRC = exists('/sbin/openrc-run');
const OPENRC_STARTED = folder('/run/openrc/started');
const UNIT_STATES = output(['systemctl', 'is-active', ...UNITS], { onlyWith: SYSTEMD_RUNS });
/** Holds a link `invocation:<unit>` for each unit that runs. */
const RUNNING_UNITS = folder('/run/systemd/units');
const ENABLED_UNITS = ['multi-user.target', 'sysinit.target', 'NetworkManager.service'].map((unit) =>
  folder(`/etc/systemd/system/${unit}.wants`),
);
const UFW_CONFIG = file('/etc/ufw/ufw.conf');
const UFW = program('ufw');
const FIREWALL_PROGRAMS = [program('firewall-cmd'), program('nft')];

function initSystem(answers: Answers): NonNullable<Facts['init']> {
  if (isMac(answers)) return 'launchd';
  if (answers.has(SYSTEMD) || answers.peek(FIRST_PROCESS) === 'systemd') return 'systemd';
  if (answers.hasAny([OPENRC, OPENRC_STARTED])) return 'openrc';
  answers.needCopied(FIRST_PROCESS);
  return 'other';
}

function activeUnderSystemd(answers: Answers): string[] {
  if (!answers.live) {
    const links = linesOf(answers.need(RUNNING_UNITS));
    return UNITS.filter((unit) => links.includes(`invocation:${unit}.service`));
  }
  // It prints a state for each unit, and fails when none is active.
  const result = answers.result(UNIT_STATES) ?? unknown('The host has no systemctl.');
  const states = linesOf(result.stdout);
  if (states.length !== UNITS.length) unknown(`systemctl did not tell what is active: ${complaint(result)}`);
  return UNITS.filter((_, index) => /^(active|reloading)$/.test(states[index] ?? ''));
}

function activeUnits(answers: Answers): string[] {
  const init = initSystem(answers);
  if (init === 'systemd') return activeUnderSystemd(answers);
  if (init !== 'openrc') return unknown('Neither systemd nor OpenRC runs on the host.');
  const started = linesOf(answers.need(OPENRC_STARTED).toLowerCase());
  return UNITS.filter((unit) => started.includes(unit.toLowerCase()));
}

function isEnabled(answers: Answers, unit: string): boolean {
  return ENABLED_UNITS.some((wants) => linesOf(answers.text(wants) ?? '').includes(`${unit}.service`));
}

/** ufw's unit is active even while ufw is off, and its config outlives the package. */
function ufwIsOn(answers: Answers): boolean {
  const enabled = parseAssignments(answers.text(UFW_CONFIG) ?? '').get('ENABLED');
  return enabled?.toLowerCase() === 'yes' && (!answers.live || answers.has(UFW));
}

function firewall(answers: Answers): NonNullable<Facts['firewall']> {
  if (isMac(answers)) return unknown("macOS's own firewall is not read.");
  if (ufwIsOn(answers)) return 'ufw';
  if (answers.live && initSystem(answers) === 'other' && !answers.hasAny(FIREWALL_PROGRAMS)) return 'none';
  const active = activeUnits(answers);
  if (active.includes('firewalld')) return 'firewalld';
  // On some systems the unit loads its rules and is then inactive.
  return active.includes('nftables') || isEnabled(answers, 'nftables') ? 'nftables' : 'none';
}

function meddlers(answers: Answers): string[] {
  if (isMac(answers)) return [];
  const active = activeUnits(answers).filter((unit) => unit === 'NetworkManager' || unit === 'fapolicyd');
  return sorted(isEnabled(answers, 'nm-cloud-setup') ? [...active, 'nm-cloud-setup'] : active);
}

export const services: Topic<'init' | 'firewall' | 'services'> = {
  probes: [
    SYSTEMD,
    FIRST_PROCESS,
    OPENRC,
    OPENRC_STARTED,
    UNIT_STATES,
    RUNNING_UNITS,
    ...ENABLED_UNITS,
    UFW_CONFIG,
    UFW,
    ...FIREWALL_PROGRAMS,
  ],
  interpret: (answers) => ({
    init: attempt(() => initSystem(answers)),
    firewall: attempt(() => firewall(answers)),
    services: attempt(() => meddlers(answers)),
  }),
};

import type { Facts } from '../../../model/facts.ts';
import { exists, file, folder, output, program } from '../../probe.ts';
import { complaint } from '../../transport/shell-files.ts';
import { type Answers, linesOf, sorted, type Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { parseAssignments } from './assignments.ts';
import { isMac } from './platform.ts';

const SYSTEMD_RUNTIME_DIR = '/run/systemd/system';
const UNITS = ['firewalld', 'nftables', 'NetworkManager', 'fapolicyd'];

const SYSTEMD = exists(SYSTEMD_RUNTIME_DIR);
const FIRST_PROCESS = file('/proc/1/comm');
const OPENRC = exists('/sbin/openrc-run');
const OPENRC_STARTED = folder('/run/openrc/started');
const UNIT_STATES = output(['systemctl', 'is-active', ...UNITS], { onlyWith: SYSTEMD_RUNTIME_DIR });
/** This directory contains a link `invocation:<unit>` for each running unit. */
const RUNNING_UNITS = folder('/run/systemd/units');
const ENABLED_UNITS = ['multi-user.target', 'sysinit.target', 'NetworkManager.service'].map((unit) =>
  folder(`/etc/systemd/system/${unit}.wants`),
);
const UFW_CONFIG = file('/etc/ufw/ufw.conf');
const UFW = program('ufw');
const FIREWALL_BINARIES = [program('firewall-cmd'), program('nft')];

function detectInitSystem(answers: Answers): NonNullable<Facts['init']> {
  if (isMac(answers)) return 'launchd';
  if (answers.has(SYSTEMD) || answers.peek(FIRST_PROCESS) === 'systemd') return 'systemd';
  if (answers.hasAny([OPENRC, OPENRC_STARTED])) return 'openrc';
  answers.needCopied(FIRST_PROCESS);
  return 'other';
}

function listActiveSystemdUnits(answers: Answers): string[] {
  if (!answers.live) {
    const links = linesOf(answers.need(RUNNING_UNITS));
    return UNITS.filter((unit) => links.includes(`invocation:${unit}.service`));
  }
  // The exit code is ignored: systemctl prints a state for each unit, but fails if none is active.
  const result = answers.result(UNIT_STATES) ?? unknown('The host has no systemctl.');
  const states = linesOf(result.stdout);
  if (states.length !== UNITS.length) unknown(`systemctl did not tell what is active: ${complaint(result)}`);
  return UNITS.filter((_, index) => /^(active|reloading)$/.test(states[index] ?? ''));
}

function listActiveUnits(answers: Answers): string[] {
  const init = detectInitSystem(answers);
  if (init === 'systemd') return listActiveSystemdUnits(answers);
  if (init !== 'openrc') return unknown('Neither systemd nor OpenRC runs on the host.');
  const started = linesOf(answers.need(OPENRC_STARTED).toLowerCase());
  return UNITS.filter((unit) => started.includes(unit.toLowerCase()));
}

function isEnabled(answers: Answers, unit: string): boolean {
  return ENABLED_UNITS.some((wants) => linesOf(answers.text(wants) ?? '').includes(`${unit}.service`));
}

/** ufw's unit is active even while ufw is disabled, and its config file remains after the package is removed. */
function isUfwEnabled(answers: Answers): boolean {
  const enabled = parseAssignments(answers.text(UFW_CONFIG) ?? '').get('ENABLED');
  return enabled?.toLowerCase() === 'yes' && (!answers.live || answers.has(UFW));
}

function detectFirewall(answers: Answers): NonNullable<Facts['firewall']> {
  if (isMac(answers)) return unknown("macOS's own firewall is not read.");
  if (isUfwEnabled(answers)) return 'ufw';
  if (answers.live && detectInitSystem(answers) === 'other' && !answers.hasAny(FIREWALL_BINARIES)) return 'none';
  const active = listActiveUnits(answers);
  if (active.includes('firewalld')) return 'firewalld';
  // On some systems, the nftables unit becomes inactive once it has loaded its rules.
  return active.includes('nftables') || isEnabled(answers, 'nftables') ? 'nftables' : 'none';
}

function listInterferingServices(answers: Answers): string[] {
  if (isMac(answers)) return [];
  const active = listActiveUnits(answers).filter((unit) => unit === 'NetworkManager' || unit === 'fapolicyd');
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
    ...FIREWALL_BINARIES,
  ],
  interpret: (answers) => ({
    init: attempt(() => detectInitSystem(answers)),
    firewall: attempt(() => detectFirewall(answers)),
    services: attempt(() => listInterferingServices(answers)),
  }),
};

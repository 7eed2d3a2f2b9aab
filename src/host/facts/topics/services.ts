import type { Facts } from '../../../model/facts.ts';
import { binary, exists, file, folder, output } from '../../probe.ts';
import { summarizeFailure } from '../../transport/shell-files.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, type Topic, toSortedUnique } from '../probe-answers.ts';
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
const UFW = binary('ufw');
const FIREWALL_BINARIES = [binary('firewall-cmd'), binary('nft')];

function detectInitSystem(answers: ProbeAnswers): NonNullable<Facts['init']> {
  if (isMac(answers)) return 'launchd';
  if (answers.has(SYSTEMD) || answers.getOptionalText(FIRST_PROCESS) === 'systemd') return 'systemd';
  if (answers.hasAny([OPENRC, OPENRC_STARTED])) return 'openrc';
  answers.requireCopied(FIRST_PROCESS);
  return 'other';
}

function listActiveSystemdUnits(answers: ProbeAnswers): string[] {
  if (!answers.isLive) {
    const links = splitNonBlankLines(answers.requireText(RUNNING_UNITS));
    return UNITS.filter((unit) => links.includes(`invocation:${unit}.service`));
  }
  // The exit code is ignored: systemctl prints a state for each unit, but fails if none is active.
  const result = answers.getResult(UNIT_STATES) ?? throwUnknown('The host has no systemctl.');
  const states = splitNonBlankLines(result.stdout);
  if (states.length !== UNITS.length)
    throwUnknown(`systemctl did not tell what is active: ${summarizeFailure(result)}`);
  return UNITS.filter((_, index) => /^(active|reloading)$/.test(states[index] ?? ''));
}

function listActiveUnits(answers: ProbeAnswers): string[] {
  const init = detectInitSystem(answers);
  if (init === 'systemd') return listActiveSystemdUnits(answers);
  if (init !== 'openrc') return throwUnknown('Neither systemd nor OpenRC runs on the host.');
  const started = splitNonBlankLines(answers.requireText(OPENRC_STARTED).toLowerCase());
  return UNITS.filter((unit) => started.includes(unit.toLowerCase()));
}

function isEnabled(answers: ProbeAnswers, unit: string): boolean {
  return ENABLED_UNITS.some((wants) => splitNonBlankLines(answers.getText(wants) ?? '').includes(`${unit}.service`));
}

/** ufw's unit is active even while ufw is disabled, and its config file remains after the package is removed. */
function isUfwEnabled(answers: ProbeAnswers): boolean {
  const enabled = parseAssignments(answers.getText(UFW_CONFIG) ?? '').get('ENABLED');
  return enabled?.toLowerCase() === 'yes' && (!answers.isLive || answers.has(UFW));
}

function detectFirewall(answers: ProbeAnswers): NonNullable<Facts['firewall']> {
  if (isMac(answers)) return throwUnknown("macOS's own firewall is not read.");
  if (isUfwEnabled(answers)) return 'ufw';
  if (answers.isLive && detectInitSystem(answers) === 'other' && !answers.hasAny(FIREWALL_BINARIES)) return 'none';
  const active = listActiveUnits(answers);
  if (active.includes('firewalld')) return 'firewalld';
  // On some systems, the nftables unit becomes inactive once it has loaded its rules.
  return active.includes('nftables') || isEnabled(answers, 'nftables') ? 'nftables' : 'none';
}

function listInterferingServices(answers: ProbeAnswers): string[] {
  if (isMac(answers)) return [];
  const active = listActiveUnits(answers).filter((unit) => unit === 'NetworkManager' || unit === 'fapolicyd');
  return toSortedUnique(isEnabled(answers, 'nm-cloud-setup') ? [...active, 'nm-cloud-setup'] : active);
}

export const servicesTopic: Topic<'init' | 'firewall' | 'services'> = {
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
    init: catchUnknown(() => detectInitSystem(answers)),
    firewall: catchUnknown(() => detectFirewall(answers)),
    services: catchUnknown(() => listInterferingServices(answers)),
  }),
};

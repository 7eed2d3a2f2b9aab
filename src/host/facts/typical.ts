import type { Facts } from '../../model/facts.ts';
import { finishDraft, UnknownFact } from './draft.ts';
import { TYPICAL_SYSTEMS, type TypicalSystem } from './typical-systems.ts';
import { buildUnknownDraft } from './unknown-facts.ts';

const OFFERED_IDS = [
  'ubuntu-22.04',
  'ubuntu-24.04',
  'ubuntu-26.04',
  'debian-12',
  'debian-13',
  'rocky-8',
  'rocky-9',
  'rocky-10',
  'rhel-9',
  'rhel-10',
  'almalinux-9',
  'centos-7',
  'fedora',
  'fedora-coreos',
  'flatcar',
  'sles-15',
  'sles-16',
  'sle-micro',
  'opensuse-leap',
  'amazon-linux-2023',
  'alpine',
  'arch',
  'raspberry-pi-os',
  'macos',
];

interface Release {
  system: TypicalSystem;
  /** The version as it is written in the id. */
  version: string | undefined;
}

function parseId(id: string): Release | undefined {
  const normalized = id
    .trim()
    .toLowerCase()
    .replace(/[\s_:]+/g, '-')
    .replace(/-?sp(\d)$/, '.$1');
  const [, name, version] = /^([a-z]+(?:-[a-z]+)*)(?:-?(\d+(?:\.\d+){0,2}))?$/.exec(normalized) ?? [];
  if (name === undefined) return undefined;
  const system = Object.entries(TYPICAL_SYSTEMS).find(
    ([key, { aliases }]) => key === name || aliases?.includes(name),
  )?.[1];
  if (system === undefined) return undefined;
  const major = Number.parseInt(version ?? '', 10);
  return major < system.majors[0] || major > system.majors[1] ? undefined : { system, version };
}

function formatLabel({ system, version }: Release): string {
  return version === undefined ? system.label : `${system.label} ${version}`;
}

export const TYPICAL_HOSTS: readonly { id: string; label: string }[] = OFFERED_IDS.flatMap((id) => {
  const release = parseId(id);
  return release === undefined ? [] : [{ id, label: formatLabel(release) }];
});

/**
 * Returns the facts of a fresh install of a system, such as `rocky-9` or `ubuntu`, or `undefined` for an unknown id.
 */
export function getTypicalFacts(id: string): Facts | undefined {
  const release = parseId(id);
  if (release === undefined) return undefined;
  const { system } = release;
  const version = release.version ?? system.newest;
  // An omitted major or minor version means the newest one.
  const [major = Infinity, minor = Infinity] = version?.split('.').map(Number) ?? [];
  const defaults = system.getDefaults(major, minor);
  const name = formatLabel({ system, version });
  const varies = new UnknownFact(`It differs from one ${system.label} host to another.`);
  const { formatVersion, ...base } = buildUnknownDraft(varies.reason);
  return finishDraft({
    formatVersion,
    assumedFrom: id,
    ...base,
    os: {
      ...base.os,
      id: defaults.id,
      versionId: version ?? varies,
      name,
      family: defaults.family,
      variant: defaults.variant ?? varies,
      immutable: defaults.immutable ?? false,
      packageManager: defaults.packageManager,
      raspberryPi: defaults.raspberryPi ?? varies,
    },
    init: defaults.init ?? 'systemd',
    selinux: { ...base.selinux, mode: defaults.selinux, configured: defaults.selinux },
    apparmor: { enabled: defaults.apparmor, parser: defaults.parser === 'varies' ? varies : defaults.apparmor },
    cgroups: { ...base.cgroups, version: defaults.cgroups ?? new UnknownFact(`${system.label} has no cgroups.`) },
    firewall: defaults.firewall ?? varies,
  });
}

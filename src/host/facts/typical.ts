import type { Facts } from '../../model/facts.ts';
import { settle, Unknown } from './draft.ts';
import { TYPICAL_SYSTEMS, type TypicalSystem } from './typical-systems.ts';
import { unknownDraft } from './unknown-facts.ts';

const OFFERED = [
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
  /** As the id gave it. */
  version: string | undefined;
}

function parseId(id: string): Release | undefined {
  const plain = id
    .trim()
    .toLowerCase()
    .replace(/[\s_:]+/g, '-')
    .replace(/-?sp(\d)$/, '.$1');
  const [, name, version] = /^([a-z]+(?:-[a-z]+)*)(?:-?(\d+(?:\.\d+){0,2}))?$/.exec(plain) ?? [];
  if (name === undefined) return undefined;
  const system = Object.entries(TYPICAL_SYSTEMS).find(
    ([key, { aliases }]) => key === name || aliases?.includes(name),
  )?.[1];
  if (system === undefined) return undefined;
  const major = Number.parseInt(version ?? '', 10);
  return major < system.majors[0] || major > system.majors[1] ? undefined : { system, version };
}

function labelOf({ system, version }: Release): string {
  return version === undefined ? system.label : `${system.label} ${version}`;
}

export const TYPICAL_HOSTS: readonly { id: string; label: string }[] = OFFERED.flatMap((id) => {
  const release = parseId(id);
  return release === undefined ? [] : [{ id, label: labelOf(release) }];
});

/** The facts of a fresh install of a system, such as `rocky-9` or `ubuntu`; `undefined` for an unknown one. */
export function typicalFacts(id: string): Facts | undefined {
  const release = parseId(id);
  if (release === undefined) return undefined;
  const { system } = release;
  const version = release.version ?? system.newest;
  // A part of the version that is left out stands for the newest.
  const [major = Infinity, minor = Infinity] = version?.split('.').map(Number) ?? [];
  const traits = system.traits(major, minor);
  const name = labelOf({ system, version });
  const varies = new Unknown(`It differs from one ${system.label} host to another.`);
  const { formatVersion, ...base } = unknownDraft(varies.reason);
  return settle({
    formatVersion,
    assumedFrom: id,
    ...base,
    os: {
      ...base.os,
      id: traits.id,
      versionId: version ?? varies,
      name,
      family: traits.family,
      variant: traits.variant ?? varies,
      immutable: traits.immutable ?? false,
      packageManager: traits.packageManager,
      raspberryPi: traits.raspberryPi ?? varies,
    },
    init: traits.init ?? 'systemd',
    selinux: { ...base.selinux, mode: traits.selinux, configured: traits.selinux },
    apparmor: { enabled: traits.apparmor, parser: traits.parser === 'varies' ? varies : traits.apparmor },
    cgroups: { ...base.cgroups, version: traits.cgroups ?? new Unknown(`${system.label} has no cgroups.`) },
    firewall: traits.firewall ?? varies,
  });
}

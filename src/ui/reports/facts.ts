import { type Engine, type Facts, findEngine, TOOLS } from '../../model/facts.ts';
import { formatTable } from '../columns.ts';
import { type Line, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT } from '../terminal.ts';

const UNKNOWN = 'unknown';
const TROUBLES = { ready: null, stopped: 'not running', 'permission-denied': 'closed to this user' };
const ENGINE_NAMES = { docker: 'Docker', podman: 'Podman' };

const size = (mebibytes: number | null): string | null =>
  mebibytes === null ? null : `${Number((mebibytes / 1024).toFixed(1))} GB`;
const joined = (...parts: (string | null | undefined | false | 0)[]): string =>
  parts.filter(Boolean).join(', ') || UNKNOWN;
const list = (items: readonly string[] | null | undefined): string =>
  items == null ? UNKNOWN : items.join(', ') || 'none';
const onOff = (value: boolean | null): string => (value === null ? UNKNOWN : value ? 'on' : 'off');

function systemOf({ os, arch }: Facts): string {
  const container = os.container !== null && os.container !== 'none' && 'container';
  return joined(os.name ?? os.id, arch, os.wsl && 'WSL', os.raspberryPi && 'Raspberry Pi', container);
}

function engineText({ name, version, state, rootless, selinux, separateKernel, memoryMiB }: Engine): string {
  const machine = separateKernel && `in a virtual machine with ${size(memoryMiB) ?? UNKNOWN}`;
  return joined(
    `${ENGINE_NAMES[name]} ${version ?? ''}`.trim(),
    TROUBLES[state],
    rootless && 'rootless',
    selinux && 'uses SELinux',
    machine,
  );
}

function securityLine({ selinux, apparmor, os }: Facts): Line {
  if (selinux.mode === 'enforcing') return { text: 'SELinux is enforcing; it stays on.', tone: 'good' };
  if (selinux.mode === 'permissive')
    return { text: 'SELinux is permissive; the cluster will be ready for enforcing.', tone: 'good' };
  if (apparmor.enabled) {
    return {
      text: `AppArmor is on; it stays on.${apparmor.parser === false ? ' Its parser is missing and will be added.' : ''}`,
      tone: 'good',
    };
  }
  if (os.family === 'macos') return { text: 'On macOS a cluster runs in containers (kind), or on other machines.' };
  const isKnown = selinux.mode !== null && apparmor.enabled !== null;
  return {
    text: isKnown
      ? 'Neither SELinux nor AppArmor is active.'
      : 'The security modules are not known; the files will be safe under both.',
  };
}

function engineLine(facts: Facts): Line[] {
  const engine = findEngine(facts);
  if (facts.engines === null) return [];
  if (engine === undefined) return [{ text: 'There is no Docker or Podman, which kind would need.' }];
  if (engine.state === 'ready') return [{ text: `${engineText(engine)}: kind can use it.` }];
  return [{ text: `${ENGINE_NAMES[engine.name]} is ${TROUBLES[engine.state]}; kind would need it.` }];
}

/** What was found, and what it means for a cluster. */
export function meaningLines(facts: Facts): Line[] {
  const { cpus, memoryMiB, cgroups, firewall, os, clusters } = facts;
  const present = clusters?.map(({ distro, name }) => (name === null ? distro : `${distro} ${name}`)) ?? [];
  const further = [
    present.length > 0 && `Already here, and left alone: ${present.join(', ')}.`,
    cgroups.version === 1 && 'It uses cgroup v1, so Kubernetes up to 1.34 suits it best.',
    (firewall === 'firewalld' || firewall === 'ufw') &&
      `${firewall} is on; it stays on, with the cluster's traffic allowed.`,
    os.immutable && '/usr is read-only; what a cluster writes goes elsewhere.',
  ];
  const lines = [securityLine(facts), ...engineLine(facts), ...further.flatMap((text) => (text ? { text } : []))];
  return [
    {
      text: `${facts.assumedFrom === undefined ? 'This machine' : 'Assumed'}: ${joined(systemOf(facts), cpus && `${cpus} CPUs`, size(memoryMiB))}`,
      hang: 2,
    },
    ...lines.map((line) => ({ ...line, text: `  ${line.text}` })),
  ];
}

function unknownLines({ unknown }: Facts): Line[] {
  const byReason = new Map<string, string[]>();
  // What is absent has no version, and most systems have no variant.
  const gaps = Object.entries(unknown).filter(
    ([path]) => !/\.(version|variant)$/.test(path) || path.startsWith('cgroups'),
  );
  for (const [path, reason] of gaps) byReason.set(reason, [...(byReason.get(reason) ?? []), path]);
  const lines = [...byReason].map(
    ([reason, paths]): Line => ({ text: `  ${paths.join(', ')}: ${reason}`, tone: 'dim', hang: 4 }),
  );
  return lines.length === 0 ? [] : [{ text: 'Not known', tone: 'heading' }, ...lines];
}

export function factsLines(facts: Facts): Line[] {
  const { os, selinux, apparmor, cgroups, iptables, network, proxy, tools } = facts;
  const isUnmet = selinux.configured !== null && selinux.configured !== selinux.mode;
  const installed = TOOLS.filter((tool) => tools[tool].installed).map((tool) =>
    `${tool} ${tools[tool].version ?? ''}`.trim(),
  );
  const known = <T>(values: Record<string, T | null>): [string, T][] =>
    Object.entries(values).filter((entry): entry is [string, T] => entry[1] !== null);
  const modules = known(facts.modules);
  const options = facts.missingKernelOptions?.map((name) => `CONFIG_${name}`) ?? null;
  const lacking = [facts.missingPrograms, facts.missingModules, options];
  const rows: [string, string][] = [
    ['System', joined(systemOf(facts), os.family && `family ${os.family}`, os.immutable && 'read-only /usr')],
    ['Kernel', joined(facts.kernel, facts.init && `init: ${facts.init}`)],
    [
      'SELinux',
      joined(
        selinux.mode,
        isUnmet && `though its config file says ${selinux.configured}`,
        ...(selinux.policyPackages ?? []),
      ),
    ],
    [
      'AppArmor',
      joined(onOff(apparmor.enabled), apparmor.enabled && apparmor.parser === false && 'without its parser'),
    ],
    ['seccomp', onOff(facts.seccomp)],
    ['cgroups', joined(cgroups.version && `v${cgroups.version}`, cgroups.controllers?.join(' '))],
    ['CPUs', String(facts.cpus ?? UNKNOWN)],
    [
      'Memory',
      joined(size(facts.memoryMiB), facts.swapMiB === 0 ? 'no swap' : facts.swapMiB && `${size(facts.swapMiB)} swap`),
    ],
    ['Free disk', joined(size(facts.diskFreeMiB))],
    [
      'Firewall',
      joined(facts.firewall, iptables.flavour && `iptables: ${iptables.flavour} ${iptables.version ?? ''}`.trim()),
    ],
    ['Modules', list(modules.length === 0 ? null : modules.filter(([, isLoaded]) => isLoaded).map(([name]) => name))],
    ['Sysctls', joined(...known(facts.sysctls).map(([key, value]) => `${key}=${value}`))],
    ['Lacks', list(lacking.every((names) => names === null) ? null : lacking.flatMap((names) => names ?? []))],
    ['Address', joined(network.address, ...(network.addresses ?? []).filter((other) => other !== network.address))],
    ['DNS', list(facts.dns.servers && [...new Set([...facts.dns.servers, ...(facts.dns.upstream ?? [])])])],
    [
      'Listening',
      list(network.listening && [...new Set(network.listening.map(({ port, protocol }) => `${port}/${protocol}`))]),
    ],
    ['Routes', list(network.routes?.map(({ cidr, device }) => `${cidr} (${device})`))],
    ['Proxy', list(proxy && [...new Set([proxy.http, proxy.https])].filter(Boolean))],
    ['Containers', list(facts.engines?.map(engineText))],
    ['containerd', facts.containerd ?? UNKNOWN],
    ['Tools', list(installed.length === 0 && TOOLS.some((tool) => tools[tool].installed === null) ? null : installed)],
    ['Clusters', list(facts.clusters?.map(({ distro, name }) => `${distro} ${name ?? ''}`.trim()))],
  ];
  return paragraphs(
    [{ text: facts.hostname ?? 'This host', tone: 'heading' }, ...formatTable(rows)],
    [securityLine(facts)],
    unknownLines(facts),
  );
}

export function reportFacts(facts: Facts): Report {
  return { exitCode: EXIT.fine, data: facts, lines: factsLines(facts) };
}

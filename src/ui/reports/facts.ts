import { type Engine, type Facts, findEngine, TOOLS } from '../../model/facts.ts';
import { groupBy } from '../../util/group-by.ts';
import { formatTable } from '../columns.ts';
import { type Line, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';

const UNKNOWN = 'unknown';
const ENGINE_PROBLEMS = { ready: null, stopped: 'not running', 'permission-denied': 'not accessible to this user' };
const ENGINE_NAMES = { docker: 'Docker', podman: 'Podman' };

const formatSize = (mebibytes: number | null): string | null =>
  mebibytes === null ? null : `${Number((mebibytes / 1024).toFixed(1))} GB`;
const joinParts = (...parts: (string | null | undefined | false | 0)[]): string =>
  parts.filter(Boolean).join(', ') || UNKNOWN;
const formatList = (items: readonly string[] | null | undefined): string =>
  items == null ? UNKNOWN : items.join(', ') || 'none';
const formatOnOff = (value: boolean | null): string => (value === null ? UNKNOWN : value ? 'on' : 'off');

function describeSystem({ os, arch }: Facts): string {
  const container = os.container !== null && os.container !== 'none' && 'container';
  return joinParts(os.name ?? os.id, arch, os.wsl && 'WSL', os.raspberryPi && 'Raspberry Pi', container);
}

function describeEngine({ name, version, state, rootless, selinux, separateKernel, memoryMiB }: Engine): string {
  const virtualMachine = separateKernel && `in a virtual machine with ${formatSize(memoryMiB) ?? UNKNOWN}`;
  return joinParts(
    `${ENGINE_NAMES[name]} ${version ?? ''}`.trim(),
    ENGINE_PROBLEMS[state],
    rootless && 'rootless',
    selinux && 'uses SELinux',
    virtualMachine,
  );
}

function formatSecurity({ selinux, apparmor, os }: Facts): Line {
  if (selinux.mode === 'enforcing') return { text: 'SELinux is enforcing; it stays on.', tone: 'good' };
  if (selinux.mode === 'permissive')
    return { text: 'SELinux is permissive; the cluster will be ready for enforcing.', tone: 'good' };
  if (apparmor.enabled) {
    return {
      text: `AppArmor is on; it stays on.${apparmor.parser === false ? ' Its parser is missing and will be installed.' : ''}`,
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

function formatEngine(facts: Facts): Line[] {
  const engine = findEngine(facts);
  if (facts.engines === null) return [];
  if (engine === undefined) return [{ text: 'There is no Docker or Podman, which kind would need.' }];
  if (engine.state === 'ready') return [{ text: `${describeEngine(engine)}: kind can use it.` }];
  return [{ text: `${ENGINE_NAMES[engine.name]} is ${ENGINE_PROBLEMS[engine.state]}; kind would need it.` }];
}

/** Summarises the facts, and what they mean for a cluster. */
export function formatFactsSummary(facts: Facts): Line[] {
  const { cpus, memoryMiB, cgroups, firewall, os, clusters } = facts;
  const present = clusters?.map(({ distro, name }) => (name === null ? distro : `${distro} ${name}`)) ?? [];
  const notes = [
    present.length > 0 && `Existing clusters, left unchanged: ${present.join(', ')}.`,
    cgroups.version === 1 && 'The host uses cgroup v1, which works best with Kubernetes 1.34 or older.',
    (firewall === 'firewalld' || firewall === 'ufw') &&
      `${firewall} is on; it stays on, with the cluster's traffic allowed.`,
    os.immutable && os.family !== 'macos' && "/usr is read-only; the cluster's files are installed elsewhere.",
  ];
  const lines = [formatSecurity(facts), ...formatEngine(facts), ...notes.flatMap((text) => (text ? { text } : []))];
  return [
    {
      text: `${facts.assumedFrom === undefined ? 'This machine' : 'Assumed'}: ${joinParts(describeSystem(facts), cpus && `${cpus} CPUs`, formatSize(memoryMiB))}`,
      hangingIndent: 2,
    },
    ...lines.map((line) => ({ ...line, text: `  ${line.text}` })),
  ];
}

function formatUnknownFacts({ unknown }: Facts): Line[] {
  // These are not worth listing: a tool that is not installed has no version, and most systems have no variant.
  const unknownFacts = Object.entries(unknown).filter(
    ([path]) => !/\.(version|variant)$/.test(path) || path.startsWith('cgroups'),
  );
  const byReason = groupBy(unknownFacts, ([, reason]) => reason);
  const lines = [...byReason].map(
    ([reason, entries]): Line => ({
      text: `  ${entries.map(([path]) => path).join(', ')}: ${reason}`,
      tone: 'dim',
      hangingIndent: 4,
    }),
  );
  return lines.length === 0 ? [] : [{ text: 'Unknown', tone: 'heading' }, ...lines];
}

export function formatFactsTable(facts: Facts): Line[] {
  const { os, selinux, apparmor, cgroups, iptables, network, proxy, tools } = facts;
  const differsFromConfig = selinux.configured !== null && selinux.configured !== selinux.mode;
  const installed = TOOLS.filter((tool) => tools[tool].installed).map((tool) =>
    `${tool} ${tools[tool].version ?? ''}`.trim(),
  );
  const listKnownEntries = <T>(values: Record<string, T | null>): [string, T][] =>
    Object.entries(values).filter((entry): entry is [string, T] => entry[1] !== null);
  const modules = listKnownEntries(facts.modules);
  const options = facts.missingKernelOptions?.map((name) => `CONFIG_${name}`) ?? null;
  const missing = [facts.missingPrograms, facts.missingModules, options];
  const rows: [string, string][] = [
    ['System', joinParts(describeSystem(facts), os.family && `family ${os.family}`, os.immutable && 'read-only /usr')],
    ['Kernel', joinParts(facts.kernel, facts.init && `init: ${facts.init}`)],
    [
      'SELinux',
      joinParts(
        selinux.mode,
        differsFromConfig && `though its config file says ${selinux.configured}`,
        ...(selinux.policyPackages ?? []),
      ),
    ],
    [
      'AppArmor',
      joinParts(formatOnOff(apparmor.enabled), apparmor.enabled && apparmor.parser === false && 'without its parser'),
    ],
    ['seccomp', formatOnOff(facts.seccomp)],
    ['cgroups', joinParts(cgroups.version && `v${cgroups.version}`, cgroups.controllers?.join(' '))],
    ['CPUs', String(facts.cpus ?? UNKNOWN)],
    [
      'Memory',
      joinParts(
        formatSize(facts.memoryMiB),
        facts.swapMiB === 0 ? 'no swap' : facts.swapMiB && `${formatSize(facts.swapMiB)} swap`,
      ),
    ],
    ['Free disk', joinParts(formatSize(facts.diskFreeMiB))],
    [
      'Firewall',
      joinParts(facts.firewall, iptables.flavour && `iptables: ${iptables.flavour} ${iptables.version ?? ''}`.trim()),
    ],
    [
      'Modules',
      formatList(modules.length === 0 ? null : modules.filter(([, isLoaded]) => isLoaded).map(([name]) => name)),
    ],
    ['Sysctls', joinParts(...listKnownEntries(facts.sysctls).map(([key, value]) => `${key}=${value}`))],
    ['Missing', formatList(missing.every((names) => names === null) ? null : missing.flatMap((names) => names ?? []))],
    ['Address', joinParts(network.address, ...(network.addresses ?? []).filter((other) => other !== network.address))],
    ['DNS', formatList(facts.dns.servers && [...new Set([...facts.dns.servers, ...(facts.dns.upstream ?? [])])])],
    [
      'Listening',
      formatList(
        network.listening && [...new Set(network.listening.map(({ port, protocol }) => `${port}/${protocol}`))],
      ),
    ],
    [
      'IPv6',
      network.ipv6?.enabled === false ? 'off' : formatList(network.ipv6?.addresses.map(({ address }) => address)),
    ],
    ['Routes', formatList(network.routes?.map(({ cidr, device }) => `${cidr} (${device})`))],
    ['Proxy', formatList(proxy && [...new Set([proxy.http, proxy.https])].filter(Boolean))],
    ['Containers', formatList(facts.engines?.map(describeEngine))],
    ['containerd', facts.containerd ?? UNKNOWN],
    [
      'Tools',
      formatList(installed.length === 0 && TOOLS.some((tool) => tools[tool].installed === null) ? null : installed),
    ],
    ['Clusters', formatList(facts.clusters?.map(({ distro, name }) => `${distro} ${name ?? ''}`.trim()))],
  ];
  return paragraphs(
    [{ text: facts.hostname ?? 'This host', tone: 'heading' }, ...formatTable(rows)],
    [formatSecurity(facts)],
    formatUnknownFacts(facts),
  );
}

export function reportFacts(facts: Facts): Report {
  return { exitCode: EXIT_CODES.fine, data: facts, lines: formatFactsTable(facts) };
}

import { isIPv6 } from 'node:net';
import * as z from 'zod/mini';
import { OS_FAMILIES, TOOLS } from '../../model/facts.ts';
import { toSchema } from '../../spec/field-schema.ts';
import { type FieldParser, makeChoiceParser } from '../../spec/fields.ts';
import { parseCidr } from '../../util/cidr.ts';
import { buildRecord, sortKeys, toPrintableLine } from './draft.ts';
import { MODULES, SYSCTLS } from './kernel-names.ts';
import { normalizeOsId } from './topics/os.ts';
import { stripUrlCredentials } from './topics/proxy.ts';

// Each error message in this schema is shown to the user as the next step.
const OBJECT_FIX = 'Use an object, as `kubeusher detect --json` does.';
const COUNT_FIX = 'Use a whole number from 0, without quotes.';
const PORT_FIX = 'Use a port from 1 to 65535.';

const text = z.pipe(
  // Decimal numbers are rejected, because parsing has already turned a version such as 22.10 into 22.1.
  z.union([z.string(), z.int()], 'Use a string in double quotes.'),
  z.transform((value) => toPrintableLine(String(value))),
);
const keyword = z.pipe(
  text,
  z.transform((value) => value.toLowerCase()),
);
const url = z.pipe(text, z.transform(stripUrlCredentials));
const flag = z.boolean('Use true or false, without quotes.');
const count = z.int(COUNT_FIX).check(z.gte(0, COUNT_FIX));
const cgroupVersion = z.literal([1, 2], 'Use 1 or 2, without quotes.');
const cidr = z.pipe(
  text,
  z
    .string()
    .check(z.refine((value) => parseCidr(value) !== undefined, 'Use an IPv6 or IPv4 range, such as 10.0.0.0/8.')),
);

const parseIpv6Address: FieldParser = (value) =>
  isIPv6(value) && !value.includes('%') ? { value } : { fix: 'Use an IPv6 address, such as fd00::10.' };

function choice<const T extends string>(values: readonly T[]): z.ZodMiniType<T> {
  return toSchema(makeChoiceParser(values));
}

function fact<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T | null> {
  return z.prefault(z.nullable(schema), null);
}

function list<T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[] | null> {
  return fact(z.array(item, 'Use a list in square brackets.'));
}

/** Treats a missing or `null` group as one in which every fact is missing. */
function optional<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T> {
  return z.prefault(
    z.pipe(
      z.transform((value: unknown): unknown => value ?? {}),
      schema,
    ),
    {},
  );
}

function group<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniType<z.output<z.ZodMiniObject<Shape, z.core.$strip>>> {
  return optional(z.object(shape, OBJECT_FIX));
}

function table<T>(value: z.ZodMiniType<T>, defaults: Record<string, T>): z.ZodMiniType<Record<string, T>> {
  const entries = z.record(z.pipe(z.string(), z.transform(toPrintableLine)), value, OBJECT_FIX);
  return optional(
    z.pipe(
      entries,
      z.transform((given) => sortKeys({ ...defaults, ...given })),
    ),
  );
}

const ipv6Address = z.object(
  { address: toSchema(parseIpv6Address), prefix: count, device: text, static: z.prefault(flag, false) },
  OBJECT_FIX,
);
const ipv6 = z.object(
  { enabled: flag, addresses: z.prefault(z.array(ipv6Address), []), advertisedOn: z.prefault(z.array(text), []) },
  OBJECT_FIX,
);
const mode = fact(choice(['enforcing', 'permissive', 'disabled']));

const engine = z.object(
  {
    name: choice(['docker', 'podman']),
    state: choice(['ready', 'stopped', 'permission-denied']),
    version: fact(text),
    rootless: fact(flag),
    separateKernel: fact(flag),
    selinux: fact(flag),
    apparmor: fact(flag),
    cgroupVersion: fact(cgroupVersion),
    kernel: fact(text),
    cpus: fact(count),
    memoryMiB: fact(count),
  },
  OBJECT_FIX,
);

const listeningPort = z.object(
  {
    port: z.int(PORT_FIX).check(z.gte(1, PORT_FIX), z.lte(65535, PORT_FIX)),
    protocol: z.prefault(choice(['tcp', 'udp']), 'tcp'),
    address: z.prefault(text, '0.0.0.0'),
  },
  OBJECT_FIX,
);

/** The schema of a facts file. It fills in missing facts with `null`, and puts the keys in a fixed order. */
export const factsSchema = z.object({
  formatVersion: z.prefault(z.literal(1, 'Use 1, or leave it out.'), 1),
  assumedFrom: z.optional(text),
  hostname: fact(text),
  identity: group({ machineId: fact(text), productUuid: fact(text), mac: fact(text) }),
  os: group({
    id: fact(z.pipe(text, z.transform(normalizeOsId))),
    versionId: fact(text),
    name: fact(text),
    family: fact(choice(OS_FAMILIES)),
    variant: fact(keyword),
    immutable: fact(flag),
    packageManager: fact(
      choice(['apt', 'dnf', 'yum', 'zypper', 'pacman', 'apk', 'rpm-ostree', 'transactional-update', 'none']),
    ),
    raspberryPi: fact(flag),
    wsl: fact(flag),
    container: fact(text),
  }),
  arch: fact(keyword),
  kernel: fact(text),
  init: fact(choice(['systemd', 'openrc', 'launchd', 'other'])),
  user: group({ name: fact(text), root: fact(flag) }),
  selinux: group({ mode, configured: mode, policyPackages: list(text) }),
  apparmor: group({ enabled: fact(flag), parser: fact(flag) }),
  seccomp: fact(flag),
  cgroups: group({ version: fact(cgroupVersion), controllers: list(keyword) }),
  swapMiB: fact(count),
  cpus: fact(count),
  memoryMiB: fact(count),
  diskFreeMiB: fact(count),
  firewall: fact(choice(['firewalld', 'ufw', 'nftables', 'none'])),
  iptables: group({ flavour: fact(choice(['nft', 'legacy', 'none'])), version: fact(text) }),
  modules: table(
    fact(flag),
    buildRecord(MODULES, () => null),
  ),
  missingModules: list(text),
  missingKernelOptions: list(text),
  sysctls: table(
    fact(text),
    buildRecord(SYSCTLS, () => null),
  ),
  services: list(text),
  network: group({
    address: fact(text),
    addresses: list(text),
    listening: list(listeningPort),
    routes: list(z.object({ cidr, device: text }, OBJECT_FIX)),
    ipv6: fact(ipv6),
  }),
  dns: group({ servers: list(text), upstream: list(text) }),
  proxy: fact(
    z.object({ http: z.prefault(url, ''), https: z.prefault(url, ''), noProxy: z.prefault(text, '') }, OBJECT_FIX),
  ),
  engines: list(engine),
  tools: group(buildRecord(TOOLS, () => group({ installed: fact(flag), version: fact(text) }))),
  missingPrograms: list(text),
  cniPlugins: list(text),
  clusters: list(z.object({ distro: choice(['kind', 'k3s', 'rke2', 'rke', 'kubeadm']), name: fact(text) }, OBJECT_FIX)),
  leftovers: group({ found: list(text), closed: list(text) }),
  kubeContext: fact(text),
  containerd: z.optional(z.nullable(text)),
  unknown: table(text, {}),
});

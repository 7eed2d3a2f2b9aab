import { stringify } from 'yaml';
import * as z from 'zod/mini';
import type { AddonChoice, Lock } from '../model/cluster.ts';
import { InputError } from '../model/errors.ts';
import { type AddonName, DISTRO_IDS, POD_SECURITY_LEVELS, SLOTS, type Slot } from '../model/spec.ts';
import { toSchema } from './field-schema.ts';
import {
  parseIpv6PodRange,
  parseIpv6ServiceRange,
  parsePodRange,
  parseServiceRange,
  parseSingleLine,
} from './fields.ts';
import { parseChartVersion } from './software-schema.ts';
import { parseKubernetesVersion } from './version-field.ts';
import { formatKeyPath, parseYaml, readYamlValue } from './yaml-source.ts';

// These values reach command lines and Terraform, so only the characters of a version or an image name are allowed.
const token = z.string().check(z.regex(/^\w[\w./:@+-]*$/));
const port = z.int().check(z.gte(1), z.lte(65535));

function makeChoiceSchema(addons: readonly AddonName[], slot?: Slot): z.ZodMiniType<AddonChoice> {
  return z.object({
    name: z.enum(addons.filter((addon) => addon.slot === slot).map(({ name }) => name)),
    bundled: z.boolean(),
    version: z.optional(token),
    images: z.optional(z.object({ main: token, plugin: token })),
    port: z.optional(port),
  });
}

const chartSchema = z.object({
  name: z.string(),
  chart: z.string(),
  repository: z.optional(z.string()),
  version: toSchema(parseChartVersion),
});

function makeLockSchema(addons: readonly AddonName[]): z.ZodMiniType<Lock> {
  return z.object({
    formatVersion: z.literal(1),
    distro: z.enum(DISTRO_IDS),
    release: z.object({
      minor: z.int(),
      tag: z.nullable(toSchema(parseKubernetesVersion)),
      exact: z.optional(z.boolean()),
      image: z.optional(z.object({ digest: z.string().check(z.regex(/^[0-9a-f]{64}$/)), kind: token })),
      rke: z.optional(z.object({ program: token, provider: z.nullable(token), paid: z.optional(z.boolean()) })),
    }),
    upgradeFrom: z.optional(toSchema(parseKubernetesVersion)),
    cni: z.nullable(makeChoiceSchema(addons, 'cni')),
    ingress: z.nullable(makeChoiceSchema(addons, 'ingress')),
    addons: z.optional(z.array(makeChoiceSchema(addons))),
    charts: z.optional(z.array(chartSchema)),
    keptDefaults: z.optional(z.array(z.enum(SLOTS))),
    ingressPorts: z.object({ http: port, https: port }),
    network: z.object({
      podCidr: toSchema(parsePodRange),
      serviceCidr: toSchema(parseServiceRange),
      ipv6: z.optional(
        z.object({ podCidr: toSchema(parseIpv6PodRange), serviceCidr: toSchema(parseIpv6ServiceRange) }),
      ),
    }),
    podSecurity: z.optional(z.enum(POD_SECURITY_LEVELS)),
    reasons: z.object({ kubernetes: z.optional(z.string()), network: z.optional(z.string()) }),
    context: z.optional(toSchema(parseSingleLine)),
  });
}

export function parseLock(text: string, file: string, addons: readonly AddonName[]): Lock {
  const source = parseYaml(text, file);
  const result = makeLockSchema(addons).safeParse(readYamlValue(source), { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue?.path.filter((key) => typeof key !== 'symbol') ?? [];
  if (path[0] === 'formatVersion' && typeof issue?.input === 'number') {
    const message = `This lock has format ${issue.input}, which a newer kubeusher wrote.`;
    throw new InputError('invalid-lock', message, 'Use that newer kubeusher.', source.place(path));
  }
  throw new InputError(
    'invalid-lock',
    path.length === 0
      ? 'This is not a kubeusher lock file.'
      : `The lock's ${formatKeyPath(path)} is missing or invalid.`,
    'Restore the file from version control, or delete it to resolve the versions again.',
    source.place(path),
  );
}

export function formatLock(lock: Lock, addons: readonly AddonName[]): string {
  const omitIfEmpty = <T>(list: T[] | undefined): T[] | undefined => (list?.length ? list : undefined);
  const charts = omitIfEmpty(lock.charts?.filter(({ version }) => version !== undefined));
  // Parsing with the schema orders the keys, and drops the other members of a `Cluster`.
  const stored = makeLockSchema(addons).parse({ ...lock, addons: omitIfEmpty(lock.addons), charts });
  const body = stringify(stored, { lineWidth: 0, aliasDuplicateObjects: false });
  return `# What kubeusher resolved. Commit it; delete it to resolve the versions again.\n${body}`;
}

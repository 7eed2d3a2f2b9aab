import * as z from 'zod/mini';
import {
  type AddonName,
  DISTRO_IDS,
  type DistroId,
  LEVELS,
  type Level,
  listAnswers,
  ROLES,
  type Slot,
} from '../model/spec.ts';
import * as field from './fields.ts';
import { type Field, schemaOf } from './fields.ts';
import { credentials, mirror, mirrorsSchema, proxy, proxySchema } from './supply-schema.ts';

export const SPEC_VERSION = 1;

export const distroField: Field<DistroId> = field.oneOf(DISTRO_IDS, { rke1: 'rke' });
export const levelField: Field<Level> = field.oneOf(LEVELS);
const parseRole = field.oneOf(ROLES, { controlplane: 'control-plane', server: 'control-plane', agent: 'worker' });

export function makeSlotField(addons: readonly AddonName[], slot: Slot): Field {
  const aliases = addons
    .filter((addon) => addon.slot === slot)
    .flatMap(({ name, aliases = [] }) => aliases.map((alias) => [alias, name]));
  return field.oneOf(listAnswers(addons, slot), Object.fromEntries(aliases));
}

const optional = <T extends string>(value: Field<T>): z.ZodMiniOptional<z.ZodMiniType<T>> =>
  z.optional(schemaOf(value));
const optionalList = (item: Field): z.ZodMiniOptional<z.ZodMiniType<string[]>> => z.optional(z.array(schemaOf(item)));
const nativeConfig = z.optional(z.record(z.string(), z.unknown()));

const node = z.strictObject({
  name: optional(field.nodeName),
  role: optional(parseRole),
  host: optional(field.destination),
  address: optional(field.address),
  os: optional(field.word),
  config: nativeConfig,
});
const network = z.strictObject({ podCidr: optional(field.podRange), serviceCidr: optional(field.serviceRange) });
const api = z.strictObject({ endpoint: optional(field.address), sans: optionalList(field.certificateName) });
const timeouts = z.strictObject({ step: optional(field.duration) });

/** Everything is optional here: a preset or a flag may supply the rest, `distro` included. */
const baseSchema = z.strictObject({
  version: z.optional(z.literal(SPEC_VERSION)),
  name: optional(field.clusterName),
  distro: optional(distroField),
  kubernetes: optional(field.kubernetesVersion),
  cni: optional(field.word),
  podSecurity: optional(levelField),
  ingress: optional(field.word),
  network: z.optional(network),
  api: z.optional(api),
  nodes: z.optional(z.array(node)),
  proxy: z.optional(proxySchema),
  mirrors: z.optional(mirrorsSchema),
  artifacts: optional(field.oneLine),
  manifests: optionalList(field.oneLine),
  config: nativeConfig,
  skip: optionalList(field.word),
  timeouts: z.optional(timeouts),
  context: optional(field.oneLine),
});

export function makeSpecSchema(addons: readonly AddonName[]): typeof baseSchema {
  return z.extend(baseSchema, {
    cni: optional(makeSlotField(addons, 'cni')),
    ingress: optional(makeSlotField(addons, 'ingress')),
  });
}

/** The keys of the spec (`''`) and of each of its sections, in the order that they are written. */
export const SPEC_KEYS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    '': baseSchema,
    nodes: node,
    network,
    api,
    timeouts,
    proxy,
    mirrors: mirror,
    credentials,
  }).map(([section, { shape }]) => [section, Object.keys(shape)]),
);

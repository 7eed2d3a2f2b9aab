import * as z from 'zod/mini';
import {
  type AddonName,
  DISTRO_IDS,
  type DistroId,
  listOptionalAddons,
  listSlotChoices,
  POD_SECURITY_LEVELS,
  type PodSecurityLevel,
  type Slot,
} from '../model/spec.ts';
import { toSchema } from './field-schema.ts';
import type { FieldParser } from './fields.ts';
import * as field from './fields.ts';
import { fileSchema, filesSchema } from './files-schema.ts';
import { labelsSchema, taintsSchema } from './node-settings-schema.ts';
import { makeRangesSchema } from './ranges-schema.ts';
import { chartSchema, chartsSchema, makeAddonsSchema, mountSchema, mountsSchema } from './software-schema.ts';
import { credentialsMapSchema, mirrorMapSchema, mirrorsSchema, proxyMapSchema, proxySchema } from './supply-schema.ts';
import { parseKubernetesVersion } from './version-field.ts';

export const SPEC_VERSION = 1;

export const parseDistro: FieldParser<DistroId> = field.makeChoiceParser(DISTRO_IDS, { rke1: 'rke' });
export const parsePodSecurityLevel: FieldParser<PodSecurityLevel> = field.makeChoiceParser(POD_SECURITY_LEVELS);

export function makeSlotParser(addons: readonly AddonName[], slot: Slot): FieldParser {
  const aliases = addons
    .filter((addon) => addon.slot === slot)
    .flatMap(({ name, aliases = [] }) => aliases.map((alias) => [alias, name]));
  return field.makeChoiceParser(listSlotChoices(addons, slot), Object.fromEntries(aliases));
}

export function makeAddonParser(addons: readonly AddonName[]): FieldParser {
  return field.makeChoiceParser(listOptionalAddons(addons).map(({ name }) => name));
}

const optional = <T extends string>(value: FieldParser<T>): z.ZodMiniOptional<z.ZodMiniType<T>> =>
  z.optional(toSchema(value));
const optionalList = (item: FieldParser): z.ZodMiniOptional<z.ZodMiniType<string[]>> =>
  z.optional(z.array(toSchema(item)));
const nativeConfig = z.optional(z.record(z.string(), z.unknown()));

const node = z.strictObject({
  name: optional(field.parseNodeName),
  role: optional(field.parseRole),
  host: optional(field.parseNodeHost),
  address: optional(field.parseAddress),
  os: optional(field.parseLowerCaseLine),
  labels: z.optional(labelsSchema),
  taints: z.optional(taintsSchema),
  config: nativeConfig,
});
const network = z.strictObject({
  podCidr: z.optional(makeRangesSchema(field.parsePodRange, field.parseIpv6PodRange)),
  serviceCidr: z.optional(makeRangesSchema(field.parseServiceRange, field.parseIpv6ServiceRange)),
  nodeCidr: z.optional(makeRangesSchema(field.parseNodeRange, field.parseIpv6NodeRange)),
});
const api = z.strictObject({
  endpoint: optional(field.parseAddress),
  vip: optional(field.parseVirtualAddress),
  sans: optionalList(field.parseCertificateName),
});
const firewall = z.strictObject({ allow: optionalList(field.parsePortRange) });
const timeouts = z.strictObject({ step: optional(field.parseDuration) });

/** Everything is optional here: a preset or a flag may supply the rest, `distro` included. */
const baseSchema = z.strictObject({
  version: z.optional(z.literal(SPEC_VERSION)),
  name: optional(field.parseClusterName),
  distro: optional(parseDistro),
  kubernetes: optional(parseKubernetesVersion),
  cni: optional(field.parseLowerCaseLine),
  podSecurity: optional(parsePodSecurityLevel),
  ingress: optional(field.parseLowerCaseLine),
  network: z.optional(network),
  api: z.optional(api),
  nodes: z.optional(z.array(node)),
  firewall: z.optional(firewall),
  proxy: z.optional(proxySchema),
  mirrors: z.optional(mirrorsSchema),
  artifacts: optional(field.parseSingleLine),
  addons: z.optional(makeAddonsSchema([])),
  mounts: z.optional(mountsSchema),
  files: z.optional(filesSchema),
  charts: z.optional(chartsSchema),
  manifests: optionalList(field.parseSingleLine),
  config: nativeConfig,
  skip: optionalList(field.parseLowerCaseLine),
  timeouts: z.optional(timeouts),
  context: optional(field.parseSingleLine),
});

export function makeSpecSchema(addons: readonly AddonName[]): typeof baseSchema {
  return z.extend(baseSchema, {
    cni: optional(makeSlotParser(addons, 'cni')),
    ingress: optional(makeSlotParser(addons, 'ingress')),
    addons: z.optional(makeAddonsSchema(addons)),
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
    firewall,
    mounts: mountSchema,
    files: fileSchema,
    charts: chartSchema,
    proxy: proxyMapSchema,
    mirrors: mirrorMapSchema,
    credentials: credentialsMapSchema,
  }).map(([section, { shape }]) => [section, Object.keys(shape)]),
);

/** Like `SPEC_KEYS`, with a section for `addons` and one for each add-on. */
export function listSpecKeys(addons: readonly AddonName[]): ReadonlyMap<string, readonly string[]> {
  const optionalAddons = listOptionalAddons(addons);
  return new Map([
    ...SPEC_KEYS,
    ['addons', optionalAddons.map(({ name }) => name)],
    ...optionalAddons.map(({ name, options = {} }): [string, string[]] => [name, [...Object.keys(options), 'values']]),
  ]);
}

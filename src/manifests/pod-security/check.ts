import type { KeyPath } from '../../model/spec.ts';
import { ObjectField } from './object-field.ts';

export interface Violation {
  /** `reason` and `detail` use the API server's wording. */
  reason: string;
  detail: string;
  /** The path of the first field to change, from the pod's root. The field need not exist. */
  path: KeyPath;
  /** A required setting is missing, and no existing value is wrong. */
  isOmission?: boolean;
  /** The patch that causes the violation, if the pod's own text does not. */
  place?: { file: string; line: number };
}

/** The pod itself, or one of its containers. */
export interface PodOrContainer {
  /** `undefined` for the pod. */
  name: string | undefined;
  root: ObjectField;
  context: ObjectField;
}

export interface ParsedPod {
  spec: ObjectField;
  annotations: ObjectField;
  podLevel: PodOrContainer;
  containers: PodOrContainer[];
  podAndContainers: PodOrContainer[];
}

/** One Pod Security check. `minor` is the policy version. */
export type PodCheck = (pod: ParsedPod, minor: number) => Violation | undefined;

/** A field that violates a check, and the pod or container that has it. */
export interface OffendingField {
  owner: PodOrContainer;
  field: ObjectField;
}

export function readPod(value: unknown): ParsedPod {
  const pod = new ObjectField(value);
  const spec = pod.at('spec');
  const podLevel = { name: undefined, root: spec, context: spec.at('securityContext') };
  const containers = ['initContainers', 'containers', 'ephemeralContainers']
    .flatMap((key) => spec.at(key).items())
    .map((root) => ({ name: root.at('name').text, root, context: root.at('securityContext') }));
  return {
    spec,
    annotations: pod.at('metadata', 'annotations'),
    podLevel,
    containers,
    podAndContainers: [podLevel, ...containers],
  };
}

export function findOffendingFields(
  owners: readonly PodOrContainer[],
  find: (owner: PodOrContainer) => ObjectField[],
): OffendingField[] {
  return owners.flatMap((owner) => find(owner).map((field) => ({ owner, field })));
}

/** Finds the pod and containers whose security context has a bad value at these keys. */
export function findOffendingSettings(
  owners: readonly PodOrContainer[],
  keys: string[],
  isBad: (field: ObjectField) => boolean,
): OffendingField[] {
  return findOffendingFields(owners, ({ context }) => [context.at(...keys)].filter(isBad));
}

export function buildViolation(
  offending: readonly (OffendingField | ObjectField)[],
  reason: string,
  describe: () => string,
): Violation | undefined {
  const [first] = offending;
  return first && { reason, detail: describe(), path: ('field' in first ? first.field : first).path };
}

export function buildOmission(
  offending: readonly OffendingField[],
  reason: string,
  describe: () => string,
): Violation | undefined {
  const result = buildViolation(offending, reason, describe);
  return result && { ...result, isOmission: offending.every(({ field }) => !field.isSet) };
}

export function isInUserNamespace({ spec }: ParsedPod, minor: number): boolean {
  return minor >= 35 && spec.at('hostUsers').value === false;
}

import type { KeyPath } from '../../model/spec.ts';
import { Field } from './field.ts';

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
export interface Holder {
  /** `undefined` for the pod. */
  name: string | undefined;
  root: Field;
  context: Field;
}

export interface Pod {
  spec: Field;
  annotations: Field;
  own: Holder;
  containers: Holder[];
  holders: Holder[];
}

/** One Pod Security check. `minor` is the policy version. */
export type Check = (pod: Pod, minor: number) => Violation | undefined;

/** A field that violates a check, and the pod or container that has it. */
export interface Fault {
  owner: Holder;
  field: Field;
}

export function readPod(value: unknown): Pod {
  const pod = new Field(value);
  const spec = pod.at('spec');
  const podLevel = { name: undefined, root: spec, context: spec.at('securityContext') };
  const containers = ['initContainers', 'containers', 'ephemeralContainers']
    .flatMap((key) => spec.at(key).items())
    .map((root) => ({ name: root.at('name').text, root, context: root.at('securityContext') }));
  return {
    spec,
    annotations: pod.at('metadata', 'annotations'),
    own: podLevel,
    containers,
    holders: [podLevel, ...containers],
  };
}

export function faultsIn(owners: readonly Holder[], find: (owner: Holder) => Field[]): Fault[] {
  return owners.flatMap((owner) => find(owner).map((field) => ({ owner, field })));
}

/** Finds the pod and containers whose security context has a bad value at these keys. */
export function faultsAt(owners: readonly Holder[], keys: string[], isBad: (field: Field) => boolean): Fault[] {
  return faultsIn(owners, ({ context }) => [context.at(...keys)].filter(isBad));
}

export function violation(
  offending: readonly (Fault | Field)[],
  reason: string,
  describe: () => string,
): Violation | undefined {
  const [first] = offending;
  return first && { reason, detail: describe(), path: ('field' in first ? first.field : first).path };
}

export function omission(offending: readonly Fault[], reason: string, describe: () => string): Violation | undefined {
  const result = violation(offending, reason, describe);
  return result && { ...result, isOmission: offending.every(({ field }) => !field.isSet) };
}

export function isInUserNamespace({ spec }: Pod, minor: number): boolean {
  return minor >= 35 && spec.at('hostUsers').value === false;
}

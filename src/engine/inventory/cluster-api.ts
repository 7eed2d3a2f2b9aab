import type { RunResult } from '../../host/host.ts';
import { isMap } from '../../model/spec.ts';
import { groupBy } from '../../util/group-by.ts';
import { findFailureCause, query } from '../commands.ts';
import type { ClusterContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { isResourceObject, type ObjectRef, type ResourceObject, toObjectRef } from './objects.ts';

/** A row of `kubectl api-resources`. */
export interface ResourceType {
  /** The name that kubectl accepts, such as `deployments.apps`. */
  name: string;
  group: string;
  kind: string;
  /** Empty before 1.20, whose kubectl prints only the group. */
  apiVersion: string;
  isNamespaced: boolean;
  /** Objects of this type can be listed and deleted, which means that the cluster stores them. */
  isStored: boolean;
}

/** Some cells are empty, so rows are cut at the positions of the header's columns, not at spaces. */
function parseResourceTypes(table: string): ResourceType[] {
  const [header = '', ...rows] = table.trimEnd().split('\n');
  const columns = [...header.matchAll(/\S+/g)];
  return rows.map((row) => {
    const readCell = (title: string): string => {
      const index = columns.findIndex(([name]) => name === title);
      return index < 0 ? '' : row.slice(columns[index]?.index, columns[index + 1]?.index).trim();
    };
    const group = readCell('APIGROUP') || (/^(.*)\//.exec(readCell('APIVERSION'))?.[1] ?? '');
    return {
      name: [readCell('NAME'), group].filter(Boolean).join('.'),
      group,
      kind: readCell('KIND'),
      apiVersion: readCell('APIVERSION'),
      isNamespaced: readCell('NAMESPACED') === 'true',
      isStored: /\blist\b/.test(readCell('VERBS')) && /\bdelete\b/.test(readCell('VERBS')),
    };
  });
}

/** Parses the output of `kubectl get --output json`. Truncated output is an error, never an empty list. */
export function parseResourceObjects(json: string): ResourceObject[] {
  if (json.trim() === '') return [];
  try {
    const value: unknown = JSON.parse(json);
    const items: unknown[] = isMap(value) && Array.isArray(value.items) ? value.items : [value];
    return items.filter(isResourceObject);
  } catch {
    throw new StepError("kubectl's output is not complete JSON. It may have been too long to read.");
  }
}

/** Finds the live object that a reference names. */
export type ObjectLookup = (ref: ObjectRef) => ResourceObject | undefined;

/**
 * Reads a cluster through kubectl. A failed read throws a `StepError`, so it is never mistaken for a missing object.
 */
export class ClusterApi {
  types: ResourceType[] = [];
  /** kubectl's error message about API groups that did not respond, such as that of a metrics server that is down. */
  discoveryFailure: string | undefined;

  constructor(
    readonly context: ClusterContext,
    readonly kubectl: readonly string[],
    /** The kubectl command line to use in messages, for the user to paste. */
    readonly userKubectl: readonly string[],
  ) {}

  tryCall(args: readonly string[], input?: string): Promise<RunResult> {
    return query(this.context, { argv: [...this.kubectl, ...args] }, input);
  }

  async call(args: readonly string[], input?: string): Promise<string> {
    const result = await this.tryCall(args, input);
    if (result.exitCode !== 0) throw new StepError(findFailureCause({ argv: ['kubectl', ...args] }, result));
    return result.stdout;
  }

  async get(...args: string[]): Promise<ResourceObject[]> {
    return parseResourceObjects(await this.call(['get', ...args, '--output', 'json']));
  }

  /** Reads the resource types that the cluster serves. Call it again after CRDs have been added or removed. */
  async discover(): Promise<void> {
    const argv = ['api-resources', '--output', 'wide'];
    const result = await this.tryCall(argv);
    this.types = parseResourceTypes(result.stdout);
    if (this.types.length === 0) throw new StepError(findFailureCause({ argv: ['kubectl', ...argv] }, result));
    this.discoveryFailure = result.exitCode === 0 ? undefined : result.stderr.trim();
  }

  /** Returns `undefined` if the cluster does not serve this kind. */
  findType({ group, kind }: Pick<ObjectRef, 'group' | 'kind'>): ResourceType | undefined {
    const ofKind = this.types.filter((type) => type.kind === kind);
    // The kinds of the group `extensions` have all moved to other groups of Kubernetes.
    const moved = group === 'extensions' ? ofKind.find((type) => /^(apps|policy|.*\.k8s\.io)$/.test(type.group)) : null;
    const type = ofKind.find((candidate) => candidate.group === group) ?? moved ?? undefined;
    if (type === undefined && group !== '' && this.discoveryFailure?.includes(` ${group}/`))
      throw new StepError(`The API group ${group} is not responding.`);
    return type;
  }

  /** Formats an object as a kubectl argument, such as `deployments.apps/web`. */
  formatArgument(ref: ObjectRef): string {
    return `${this.findType(ref)?.name ?? ref.kind}/${ref.name}`;
  }

  /** Reads these objects, with one call for each namespace. */
  async lookUp(refs: readonly ObjectRef[]): Promise<ObjectLookup> {
    const getNamespace = (ref: ObjectRef): string => (this.findType(ref)?.isNamespaced ? (ref.namespace ?? '') : '');
    const getKey = (ref: ObjectRef): string => `${getNamespace(ref)} ${this.formatArgument(ref)}`;
    const served = refs.filter((ref) => this.findType(ref) !== undefined);
    const live = new Map<string, ResourceObject>();
    for (const [namespace, refsInNamespace] of groupBy(served, getNamespace)) {
      const names = new Set(refsInNamespace.map((ref) => this.formatArgument(ref)));
      const namespaceArgs = namespace === '' ? [] : [`--namespace=${namespace}`];
      for (const object of await this.get(...names, ...namespaceArgs, '--ignore-not-found'))
        live.set(getKey(toObjectRef(object)), object);
    }
    return (ref) => live.get(getKey(ref));
  }
}

import type { RunResult } from '../../host/host.ts';
import { groupedBy } from '../../manifests/pod-security/audit.ts';
import { isMap } from '../../model/spec.ts';
import { complaintOf, query } from '../commands.ts';
import type { ClusterContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { isResource, type ObjectRef, type Resource, toRef } from './objects.ts';

/** A row of `kubectl api-resources`. */
export interface ResourceType {
  /** As kubectl takes it: `deployments.apps`. */
  name: string;
  group: string;
  kind: string;
  /** Empty before 1.20, whose kubectl prints only the group. */
  apiVersion: string;
  isNamespaced: boolean;
  /** It can be listed and deleted, so it is something that the cluster stores. */
  isStored: boolean;
}

/** kubectl aligns its columns, and some cells are empty, so the header says where each begins. */
function parseResourceTypes(table: string): ResourceType[] {
  const [header = '', ...rows] = table.trimEnd().split('\n');
  const columns = [...header.matchAll(/\S+/g)];
  return rows.map((row) => {
    const cell = (title: string): string => {
      const index = columns.findIndex(([name]) => name === title);
      return index < 0 ? '' : row.slice(columns[index]?.index, columns[index + 1]?.index).trim();
    };
    const group = cell('APIGROUP') || (/^(.*)\//.exec(cell('APIVERSION'))?.[1] ?? '');
    return {
      name: [cell('NAME'), group].filter(Boolean).join('.'),
      group,
      kind: cell('KIND'),
      apiVersion: cell('APIVERSION'),
      isNamespaced: cell('NAMESPACED') === 'true',
      isStored: /\blist\b/.test(cell('VERBS')) && /\bdelete\b/.test(cell('VERBS')),
    };
  });
}

/** What `kubectl get --output json` printed. Text that is cut short is an error, never an empty list. */
export function parseResources(json: string): Resource[] {
  if (json.trim() === '') return [];
  try {
    const value: unknown = JSON.parse(json);
    const items: unknown[] = isMap(value) && Array.isArray(value.items) ? value.items : [value];
    return items.filter(isResource);
  } catch {
    throw new StepError("kubectl's answer is not whole JSON. It may be too long to read.");
  }
}

/** Finds the live object that a reference names. */
export type Lookup = (ref: ObjectRef) => Resource | undefined;

/** Reads a cluster through kubectl. What cannot be read throws a `Setback`, so that it is never taken as absent. */
export class ClusterApi {
  types: ResourceType[] = [];
  /** kubectl's complaint about API groups that did not answer, such as a metrics server that is down. */
  discoveryFailure: string | undefined;

  constructor(
    readonly looking: ClusterContext,
    readonly kubectl: readonly string[],
    /** For commands that a message gives the user to paste. */
    readonly userKubectl: readonly string[],
  ) {}

  attempt(args: readonly string[], input?: string): Promise<RunResult> {
    return query(this.looking, { argv: [...this.kubectl, ...args] }, input);
  }

  async call(args: readonly string[], input?: string): Promise<string> {
    const result = await this.attempt(args, input);
    if (result.exitCode !== 0) throw new StepError(complaintOf({ argv: ['kubectl', ...args] }, result));
    return result.stdout;
  }

  async get(...args: string[]): Promise<Resource[]> {
    return parseResources(await this.call(['get', ...args, '--output', 'json']));
  }

  /** Call it again after definitions have come or gone. */
  async discover(): Promise<void> {
    const argv = ['api-resources', '--output', 'wide'];
    const result = await this.attempt(argv);
    this.types = parseResourceTypes(result.stdout);
    if (this.types.length === 0) throw new StepError(complaintOf({ argv: ['kubectl', ...argv] }, result));
    this.discoveryFailure = result.exitCode === 0 ? undefined : result.stderr.trim();
  }

  /** `undefined` if the cluster has no such kind. */
  findType({ group, kind }: Pick<ObjectRef, 'group' | 'kind'>): ResourceType | undefined {
    const ofKind = this.types.filter((type) => type.kind === kind);
    // The kinds of the group `extensions` have all moved to other groups of Kubernetes.
    const moved = group === 'extensions' ? ofKind.find((type) => /^(apps|policy|.*\.k8s\.io)$/.test(type.group)) : null;
    const type = ofKind.find((one) => one.group === group) ?? moved ?? undefined;
    if (type === undefined && group !== '' && this.discoveryFailure?.includes(` ${group}/`))
      throw new StepError(`The API group ${group} does not answer.`);
    return type;
  }

  /** kubectl's argument for an object, such as `deployments.apps/web`. */
  formatArgument(ref: ObjectRef): string {
    return `${this.findType(ref)?.name ?? ref.kind}/${ref.name}`;
  }

  /** Reads these objects, with one call for each namespace. */
  async lookUp(refs: readonly ObjectRef[]): Promise<Lookup> {
    const getNamespace = (ref: ObjectRef): string => (this.findType(ref)?.isNamespaced ? (ref.namespace ?? '') : '');
    const getKey = (ref: ObjectRef): string => `${getNamespace(ref)} ${this.formatArgument(ref)}`;
    const served = refs.filter((ref) => this.findType(ref) !== undefined);
    const live = new Map<string, Resource>();
    for (const [namespace, some] of groupedBy(served, getNamespace)) {
      const names = new Set(some.map((ref) => this.formatArgument(ref)));
      const where = namespace === '' ? [] : [`--namespace=${namespace}`];
      for (const one of await this.get(...names, ...where, '--ignore-not-found')) live.set(getKey(toRef(one)), one);
    }
    return (ref) => live.get(getKey(ref));
  }
}

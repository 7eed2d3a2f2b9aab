import { splitJsonStream } from '../../manifests/edit/json-stream.ts';
import type { Command } from '../../model/command.ts';
import { getValueAt } from '../../model/spec.ts';
import { buildValuesArgs, type ChartContents, type ManifestContents } from '../../model/step.ts';
import { findFailureCause, query } from '../commands.ts';
import { type ClusterContext, readFolderFile } from '../context.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { parseChartYaml } from './helm-releases.ts';
import { isCrd, isResourceObject, type ObjectRef, type ResourceObject, toObjectRef } from './objects.ts';

/** An object that a step would send. */
export interface RenderedManifest {
  object: ResourceObject;
  /** The object as JSON. It is kubectl's own text where there is one, since JavaScript rounds 64-bit numbers. */
  text: string;
  /** The object comes from a chart's `crds` folder. */
  isChartCrd?: boolean;
}

/** The files of a step cannot be turned into objects. */
export class RenderError extends StepError {
  constructor(
    message: string,
    /** The command's whole stderr. */
    readonly output: string,
  ) {
    super(message);
  }
}

async function captureOutput(context: ClusterContext, command: Command, input?: string): Promise<string> {
  const result = await query(context, command, input);
  if (result.exitCode !== 0) throw new RenderError(findFailureCause(command, result), result.stderr);
  return result.stdout;
}

/** An empty local patch makes kubectl read its files as `apply` does, without needing their kinds on the server. */
export async function renderManifests(
  api: ClusterApi,
  { source, from }: ManifestContents,
): Promise<RenderedManifest[]> {
  const { context, kubectl } = api;
  const argv = [...kubectl, 'patch', '--local', '--type=merge', '--patch={}', '--output=json', ...source];
  const json = await captureOutput(context, { argv }, from && (await captureOutput(context, from)));
  return (json.trim() === '' ? [] : (splitJsonStream(json) ?? [json])).flatMap((text) => {
    const object: unknown = JSON.parse(text);
    return isResourceObject(object) ? [{ object, text }] : [];
  });
}

/** Renders charts for one cluster, and caches the results, since each one costs a download. */
export class ChartRenderer {
  private readonly rendered = new Map<string, RenderedManifest[]>();

  async render(
    api: ClusterApi,
    minor: number,
    chart: ChartContents,
    extraArgs: readonly string[],
  ): Promise<RenderedManifest[]> {
    const { name, namespace, source, values } = chart;
    const args = ['template', name, ...source, '--namespace', namespace, ...buildValuesArgs(values), ...extraArgs];
    const key = JSON.stringify([args, minor, values.map((file) => readFolderFile(api.context, file))]);
    const cached = this.rendered.get(key);
    if (cached !== undefined) return cached;

    // `helm template` does not contact the cluster, but charts choose their objects by the APIs that it serves.
    const kinds = api.types.flatMap(({ apiVersion, kind }) => (apiVersion ? `${apiVersion}/${kind}` : []));
    const served = [...(await api.call(['api-versions'])).split(/\s+/).filter(Boolean), ...kinds];
    const clusterArgs = [`--kube-version=1.${minor}.0`, ...served.map((apiVersion) => `--api-versions=${apiVersion}`)];
    const text = await captureOutput(api.context, {
      argv: ['helm', ...args, '--include-crds', '--skip-tests', ...clusterArgs],
    });
    const manifests = text.split(/^(?=# Source: )/m).flatMap((part) =>
      parseChartYaml(part).map((object) => ({
        object,
        text: JSON.stringify(object),
        isChartCrd: /^# Source: (?!\S*\/templates\/)\S*\/crds\//.test(part),
      })),
    );
    this.rendered.set(key, manifests);
    return manifests;
  }
}

/** Resolves the namespace of a manifest's object. If the cluster lacks its kind, a CRD in `others` gives the scope. */
export function resolveObjectRef(
  api: ClusterApi,
  object: ResourceObject,
  namespace: string,
  others: readonly ResourceObject[],
): ObjectRef {
  const ref = toObjectRef(object);
  const definesKind = (other: ResourceObject): boolean =>
    getValueAt(other, 'spec', 'names', 'kind') === ref.kind &&
    getValueAt(other, 'spec', 'group') === ref.group &&
    isCrd(toObjectRef(other));
  const isNamespaced =
    api.findType(ref)?.isNamespaced ?? getValueAt(others.find(definesKind), 'spec', 'scope') !== 'Cluster';
  return { ...ref, namespace: isNamespaced ? (ref.namespace ?? namespace) : undefined };
}

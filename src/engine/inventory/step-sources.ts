import { CORE_SCHEMA, load } from 'js-yaml';
import { CLIENT_SIDE } from '../../addons/install/helm.ts';
import { getListAt, getValueAt, mergeValues } from '../../model/spec.ts';
import type { Action, ChartContents, Contents, Step } from '../../model/step.ts';
import { query } from '../commands.ts';
import { readFolderFile } from '../context.ts';
import { keepObjectSecretsOutOfLogs } from '../log.ts';
import { StateStore } from '../state/state-store.ts';
import { getStepKey } from '../state/step-state.ts';
import { computeStepDigest } from '../steps/step-digest.ts';
import type { ClusterApi } from './cluster-api.ts';
import { hasEarlierDefaultClass } from './default-classes.ts';
import { type HelmRelease, isSameRelease, type ReleaseRef, readHelmRelease } from './helm-releases.ts';
import type { Inventory } from './inventory.ts';
import { formatObjectName, toObjectRef } from './objects.ts';
import { type ChartRenderer, RenderError, type RenderedManifest, renderManifests } from './render.ts';

/** A chart step, with the state of its release in the cluster. */
export interface ChartState extends ReleaseRef {
  contents: ChartContents;
  /** The release of this name, whoever installed it. */
  live: HelmRelease | undefined;
  /** The values files, parsed and merged. */
  values: unknown;
  /** Extra helm arguments that the state of the cluster requires. */
  overrides: readonly string[];
  /** Extra arguments that the installed version of helm needs. They do not change what is installed. */
  helmFlags: readonly string[];
  digest: string;
  /** The release has this chart and these values already, so the step has nothing to do. */
  isCurrent: boolean;
}

/** A step, with the objects that it would send to the cluster. */
export interface StepSource {
  step: Step;
  contents: Contents;
  /** Empty for a chart that is current. */
  manifests: RenderedManifest[];
  chart?: ChartState;
  /** Set if the manifests could not be rendered. */
  failure?: RenderError;
}

export interface SourceOptions {
  api: ClusterApi;
  minor: number;
  inventory: Inventory;
  choices: { claims: readonly string[] };
  /** The releases that will be removed before any chart is installed. */
  releasesToRemove: readonly ReleaseRef[];
  /** Without a renderer, no chart is downloaded, and chart steps have no manifests. */
  renderer?: ChartRenderer;
  /** Maps a path argument to a file with the content that it will have once the folder is written. */
  redirect(argument: string): string;
}

/** Adds arguments to the helm command of a chart step. */
export function extendHelmCommand(actions: readonly Action[], extraArgs: readonly string[]): Action[] {
  return actions.map((action) =>
    action.kind === 'run'
      ? { ...action, command: { ...action.command, argv: [...action.command.argv, ...extraArgs] } }
      : action,
  );
}

/** Helm 3 rejects the flag that Helm 4 needs. If helm cannot run at all, rendering the chart reports that. */
async function findHelmFlags({ context }: ClusterApi): Promise<string[]> {
  const { stdout } = await query(context, { argv: ['helm', 'version', '--short'] });
  return Number(/^v?(\d+)/.exec(stdout)?.[1]) >= 4 ? [CLIENT_SIDE] : [];
}

/** Lowers the numbers of replicas that the user has not set to the number of nodes that take ordinary pods. */
async function limitReplicas(api: ClusterApi, { replicaCounts }: ChartContents, values: unknown): Promise<string[]> {
  if (replicaCounts === undefined) return [];
  // The taints of a node that is cordoned or down pass, and must not change the chart.
  const isLasting = (taint: unknown): boolean =>
    getValueAt(taint, 'effect') !== 'PreferNoSchedule' &&
    !String(getValueAt(taint, 'key')).startsWith('node.kubernetes.io/');
  const count = (await api.get('nodes')).filter((node) => !getListAt(node, 'spec', 'taints').some(isLasting)).length;
  return replicaCounts.keys
    .filter((key) => count < replicaCounts.max && getValueAt(values, ...key.split('.')) === undefined)
    .flatMap((key) => ['--set', `${key}=${Math.max(count, 1)}`]);
}

async function readChart(step: Step, contents: ChartContents, options: SourceOptions): Promise<ChartState> {
  const { api, inventory, releasesToRemove, choices, redirect } = options;
  const { name, namespace, notDefaultClass } = contents;
  const live = await readHelmRelease(api, contents);
  const pending = new Map(contents.values.map((file) => [file, readFolderFile(api.context, redirect(file))]));
  const values = [...pending.values()].map(parseValues).reduce(mergeValues, {});
  keepObjectSecretsOutOfLogs([values]);
  const overrides = [
    ...(notDefaultClass && (await hasEarlierDefaultClass(api, contents, releasesToRemove)) ? notDefaultClass : []),
    ...(await limitReplicas(api, contents, values)),
  ];
  // `earlierActions` omit the timeout, since a changed timeout is no reason to upgrade a release.
  const actions = extendHelmCommand(step.earlierActions ?? step.actions, overrides);
  const digest = computeStepDigest({ ...api.context, pending }, { ...step, actions });
  const entry = inventory.releases.find((release) => isSameRelease(release, contents));
  // kubeusher 0.1.0 kept the digest in the step state, not in the inventory.
  const recordedDigest =
    entry === undefined ? new StateStore(api.context).get(step.node).steps[getStepKey(step)] : entry.digest;
  // A claimed CRD gets upgraded, so the chart must be rendered even if the release is unchanged.
  const hasClaimedCrd = live?.crds.some((crd) => choices.claims.includes(formatObjectName(toObjectRef(crd))));
  const isCurrent = live?.isDeployed === true && recordedDigest === digest && !hasClaimedCrd;
  const helmFlags = isCurrent ? [] : await findHelmFlags(api);
  return { name, namespace, contents, live, values, overrides, helmFlags, digest, isCurrent };
}

/** Returns `undefined` for invalid YAML, which helm reports with its line number. */
function parseValues(text: string): unknown {
  try {
    return load(text, { schema: CORE_SCHEMA, json: true }) ?? {};
  } catch {
    return undefined;
  }
}

async function renderContents(
  contents: Contents,
  chart: ChartState | undefined,
  options: SourceOptions,
): Promise<RenderedManifest[]> {
  const { api, minor, renderer, redirect } = options;
  if (contents.kind === 'chart') {
    const staged = { ...contents, values: contents.values.map(redirect) };
    return !renderer || !chart || chart.isCurrent ? [] : renderer.render(api, minor, staged, chart.overrides);
  }
  const { source, from } = contents;
  const staged = { source: source.map(redirect), from: from && { ...from, argv: from.argv.map(redirect) } };
  return renderManifests(api, { ...contents, ...staged });
}

/** Renders each step that installs something, and keeps the order of the steps. */
export function readStepSources(steps: readonly Step[], options: SourceOptions): Promise<StepSource[]> {
  const read = async (step: Step, contents: Contents): Promise<StepSource> => {
    const chart = contents.kind === 'chart' ? await readChart(step, contents, options) : undefined;
    try {
      const manifests = await renderContents(contents, chart, options);
      // A webhook's error may quote a Secret's value in any format, so the log must know the values to hide them.
      keepObjectSecretsOutOfLogs(manifests.map(({ object }) => object));
      return { step, contents, chart, manifests };
    } catch (failure) {
      if (!(failure instanceof RenderError)) throw failure;
      return { step, contents, chart, manifests: [], failure };
    }
  };
  return Promise.all(steps.flatMap((step) => (step.installs === undefined ? [] : read(step, step.installs))));
}

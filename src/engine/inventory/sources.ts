import { CORE_SCHEMA, load } from 'js-yaml';
import { CLIENT_SIDE } from '../../addons/install/helm.ts';
import type { Action, ChartContents, Contents, Step } from '../../model/step.ts';
import { query } from '../commands.ts';
import { folderText } from '../context.ts';
import { keepObjectSecretsOutOfLogs } from '../log.ts';
import { keyOf } from '../state/ledger.ts';
import { StateStore } from '../state/state-store.ts';
import { stepDigest } from '../steps/bookkeeping.ts';
import type { ClusterApi } from './cluster-api.ts';
import { yieldsDefaultClass } from './default-classes.ts';
import { type HelmRelease, isSameRelease, type ReleaseRef, readRelease } from './helm-releases.ts';
import type { Inventory } from './inventory.ts';
import { formatName, toRef } from './objects.ts';
import { type ChartRenderer, type Manifest, RenderError, renderManifests } from './render.ts';

/** A chart step, as the cluster needs it now. */
export interface ChartState extends ReleaseRef {
  contents: ChartContents;
  /** The release of this name, whoever installed it. */
  live: HelmRelease | undefined;
  /** The values file, parsed. */
  values: unknown;
  /** More arguments for helm, which the cluster calls for. */
  overrides: readonly string[];
  /** More arguments that the installed helm needs. They do not change what is installed. */
  helmFlags: readonly string[];
  digest: string;
  /** The release has this chart and these values already, so the step has nothing to do. */
  isCurrent: boolean;
}

/** What one step would put into the cluster. */
export interface Source {
  step: Step;
  contents: Contents;
  /** None for a chart that is current. */
  manifests: Manifest[];
  chart?: ChartState;
  /** Why the manifests are not known. */
  failure?: RenderError;
}

export interface SourceSetting {
  api: ClusterApi;
  minor: number;
  inventory: Inventory;
  choices: { claims: readonly string[] };
  /** Releases that will be gone before a chart is installed. */
  leaving: readonly ReleaseRef[];
  /** Without it, no chart is downloaded, and none has manifests. */
  renderer?: ChartRenderer;
  /** Points an argument at the file as it will be once the folder is written. */
  redirect(argument: string): string;
}

/** Adds arguments to the helm command of a chart step. */
export function extendHelmCommand(actions: readonly Action[], more: readonly string[]): Action[] {
  return actions.map((action) =>
    action.kind === 'run'
      ? { ...action, command: { ...action.command, argv: [...action.command.argv, ...more] } }
      : action,
  );
}

/** Helm 3 refuses the flag that helm 4 needs. A helm that does not run is reported when the chart is rendered. */
async function findHelmFlags({ looking }: ClusterApi): Promise<string[]> {
  const { stdout } = await query(looking, { argv: ['helm', 'version', '--short'] });
  return Number(/^v?(\d+)/.exec(stdout)?.[1]) >= 4 ? [CLIENT_SIDE] : [];
}

async function readChart(step: Step, contents: ChartContents, setting: SourceSetting): Promise<ChartState> {
  const { api, inventory, leaving, choices, redirect } = setting;
  const { name, namespace, notDefaultClass } = contents;
  const live = await readRelease(api, contents);
  const overrides = notDefaultClass && (await yieldsDefaultClass(api, contents, leaving)) ? notDefaultClass : [];
  const text = folderText(api.looking, redirect(contents.values));
  const pending = new Map([[contents.values, text]]);
  // These lack the time limit, which is no reason to upgrade a release.
  const actions = extendHelmCommand(step.earlierActions ?? step.actions, overrides);
  const digest = stepDigest({ ...api.looking, pending }, { ...step, actions });
  const entry = inventory.releases.find((one) => isSameRelease(one, contents));
  // Release 0.1.0 kept the digest in the ledger.
  const recorded = entry === undefined ? new StateStore(api.looking).of(step.node).steps[keyOf(step)] : entry.digest;
  // A definition that is claimed is upgraded, which takes the chart.
  const isClaimed = live?.definitions.some((one) => choices.claims.includes(formatName(toRef(one))));
  const isCurrent = live?.isDeployed === true && recorded === digest && !isClaimed;
  const helmFlags = isCurrent ? [] : await findHelmFlags(api);
  return { name, namespace, contents, live, values: parseValues(text), overrides, helmFlags, digest, isCurrent };
}

/** Values that do not parse are helm's to report, with their line. */
function parseValues(text: string): unknown {
  try {
    return load(text, { schema: CORE_SCHEMA, json: true }) ?? {};
  } catch {
    return undefined;
  }
}

async function render(contents: Contents, chart: ChartState | undefined, setting: SourceSetting): Promise<Manifest[]> {
  const { api, minor, renderer, redirect } = setting;
  if (contents.kind === 'chart') {
    const staged = { ...contents, values: redirect(contents.values) };
    return !renderer || !chart || chart.isCurrent ? [] : renderer.render(api, minor, staged, chart.overrides);
  }
  const { source, from } = contents;
  const staged = { source: source.map(redirect), from: from && { ...from, argv: from.argv.map(redirect) } };
  return renderManifests(api, { ...contents, ...staged });
}

/** The sources of these steps, in their order. */
export function readSources(steps: readonly Step[], setting: SourceSetting): Promise<Source[]> {
  const read = async (step: Step, contents: Contents): Promise<Source> => {
    const chart = contents.kind === 'chart' ? await readChart(step, contents, setting) : undefined;
    try {
      const manifests = await render(contents, chart, setting);
      // A webhook may quote a Secret's value in any words, and only a known value can be hidden then.
      keepObjectSecretsOutOfLogs(manifests.map(({ object }) => object));
      return { step, contents, chart, manifests };
    } catch (failure) {
      if (!(failure instanceof RenderError)) throw failure;
      return { step, contents, chart, manifests: [], failure };
    }
  };
  return Promise.all(steps.flatMap((step) => (step.installs === undefined ? [] : read(step, step.installs))));
}

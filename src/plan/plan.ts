import gitattributes from '../../templates/gitattributes?raw';
import gitignore from '../../templates/gitignore?raw';
import { ADDONS, getAddon } from '../addons/addons.ts';
import { DISTROS } from '../distros/distros.ts';
import { TOOL_PITFALLS } from '../distros/supply/tools.ts';
import { formatFactsFile } from '../host/facts/facts-file.ts';
import { dropPrivateFacts } from '../host/facts/private-facts.ts';
import { type Cluster, formatMinor, getStepTimeout, listRanges, RANGE_KEYS } from '../model/cluster.ts';
import { type Finding, sortBySeverity } from '../model/finding.ts';
import { LOCK_FILE, SPEC_FILE } from '../model/folder-paths.ts';
import type { Plan, PlannedFile, RefusedPlan } from '../model/plan.ts';
import type { Spec } from '../model/spec.ts';
import { toMilliseconds } from '../spec/fields.ts';
import { listSpecNodes } from '../spec/layers.ts';
import { formatLock } from '../spec/lock.ts';
import { SPEC_VERSION } from '../spec/schema.ts';
import { formatSpec } from '../spec/write-spec.ts';
import { draftCluster } from './draft/draft-cluster.ts';
import type { PlanInput } from './input.ts';
import { reportMissingFiles } from './missing-files.ts';
import { isImpossible, type PredictedPitfall, toFinding } from './predict.ts';
import { formatReadme } from './render/readme.ts';
import { formatIgnoredFiles, formatSecretsSection } from './render/secret-notes.ts';
import { resolve } from './resolve/resolve.ts';
import { suggestWorkingSettings } from './resolve/suggest-settings.ts';
import { findUpgradeSource } from './resolve/upgrade-from.ts';

export function getFactsFilePath(node: string): string {
  return `facts/${node}.json`;
}

function fillInDefaults(spec: Spec, cluster: Cluster): Spec {
  const isExisting = DISTROS[spec.distro].provider === 'existing';
  // A bundled add-on that a running cluster keeps is named, so that it stays when the user deletes the lock.
  const kept = cluster.addons.filter(({ name }) => !getAddon(name).isImplied && spec.addons?.[name] === undefined);
  return {
    ...spec,
    version: SPEC_VERSION,
    name: cluster.name,
    kubernetes: cluster.isVersionUnknown ? undefined : (spec.kubernetes ?? formatMinor(cluster.release.minor)),
    cni: spec.cni ?? 'default',
    podSecurity: cluster.podSecurity,
    // The ingress is named so that the choice survives when the user deletes the lock to get a newer patch release.
    ingress: cluster.keptDefaults?.includes('ingress')
      ? (cluster.ingress?.name ?? 'none')
      : (spec.ingress ?? 'default'),
    network: {
      ...spec.network,
      ...Object.fromEntries(
        RANGE_KEYS.map((key) => [key, cluster.network.ipv6 ? listRanges(cluster.network, key) : cluster.network[key]]),
      ),
    },
    nodes: isExisting ? spec.nodes : listSpecNodes(spec),
    ...(kept.length > 0 && { addons: { ...spec.addons, ...Object.fromEntries(kept.map(({ name }) => [name, {}])) } }),
    timeouts: { step: getStepTimeout(spec) },
    context: cluster.context ?? spec.context,
  };
}

function reportPredictions(input: PlanInput, predictions: readonly PredictedPitfall[]): Finding[] {
  const suggestion = predictions.some(isImpossible) ? suggestWorkingSettings(input, predictions) : undefined;
  return predictions.map((item) => {
    const { at } = item.prediction;
    const finding = { ...toFinding(item, input.applying ?? false), ...(at && input.source?.place(at)) };
    if (!isImpossible(item)) return finding;
    return {
      ...finding,
      fix: `${finding.fix} ${suggestion ?? ''}`.trim() || 'No change to a single setting fixes this. Change the nodes.',
    };
  });
}

function buildStoredFiles(input: PlanInput, cluster: Cluster, spec: Spec): PlannedFile[] {
  const facts = cluster.nodes.flatMap(({ name }) => {
    const nodeFacts = input.recordedFacts?.get(name) ?? input.facts?.get(name);
    return nodeFacts === undefined
      ? []
      : { path: getFactsFilePath(name), text: formatFactsFile(dropPrivateFacts(nodeFacts)) };
  });
  return [
    { path: SPEC_FILE, text: formatSpec(spec, input.source) },
    { path: LOCK_FILE, text: formatLock(cluster, ADDONS) },
    ...facts,
  ];
}

/** Pure: the same input gives the same bytes. A plan with an error among its findings must not be applied. */
export function plan(input: PlanInput): Plan | RefusedPlan {
  const { cluster: resolved, predictions } = resolve(input);
  const predictedFindings = reportPredictions(input, predictions);
  if (resolved === null) return { cluster: null, findings: predictedFindings };

  const cluster = { ...resolved, upgradeFrom: findUpgradeSource(input, resolved) };
  const { draft, findings } = draftCluster(cluster, DISTROS[cluster.distro], predictions);
  const spec = fillInDefaults(input.spec, cluster);
  const steps = draft.orderSteps(cluster.nodes.map(({ name }) => name));
  const workstationPitfalls: readonly string[] = Object.values(TOOL_PITFALLS);
  const handled = predictions
    .filter(({ id }) => !workstationPitfalls.includes(id))
    .filter(({ prediction }) => prediction.remedy !== undefined || ['prevented', 'note'].includes(prediction.kind));
  const drafted = draft.renderFiles();
  const handledFindings = handled.map((item) => toFinding(item, false));
  const toReadme = (sharesBlocks: boolean): string =>
    formatReadme(cluster, handledFindings, steps, { sharesBlocks }) + formatSecretsSection(drafted, spec);
  const getDepth = ({ path }: PlannedFile): number => Number(path.includes('/'));
  return {
    cluster,
    spec,
    findings: sortBySeverity([...predictedFindings, ...findings, ...reportMissingFiles(cluster, input)]),
    files: [
      ...drafted.toSorted((a, b) => getDepth(a) - getDepth(b) || (a.path < b.path ? -1 : 1)),
      { path: 'README.md', text: toReadme(true), fullText: toReadme(false) },
      ...buildStoredFiles(input, cluster, spec),
      { path: '.gitignore', text: gitignore + formatIgnoredFiles(input.privateFiles) },
      { path: '.gitattributes', text: gitattributes },
    ],
    steps,
    stepTimeoutMs: toMilliseconds(getStepTimeout(spec)),
  };
}

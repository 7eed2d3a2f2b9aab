import gitattributes from '../../templates/gitattributes?raw';
import gitignore from '../../templates/gitignore?raw';
import { ADDONS } from '../addons/addons.ts';
import { DISTROS } from '../distros/distros.ts';
import { TOOL_PITFALLS } from '../distros/supply/tools.ts';
import { factsText } from '../host/facts/facts-file.ts';
import { dropPrivateFacts } from '../host/facts/private-facts.ts';
import { type Cluster, getStepLimit, minorName } from '../model/cluster.ts';
import { type Finding, gravestFirst } from '../model/finding.ts';
import type { Plan, PlannedFile, Refusal } from '../model/plan.ts';
import type { Spec } from '../model/spec.ts';
import { durationMs } from '../spec/fields.ts';
import { nodesOf } from '../spec/layers.ts';
import { LOCK_FILE, lockText } from '../spec/lock.ts';
import { SPEC_FILE } from '../spec/parse-spec.ts';
import { SPEC_VERSION } from '../spec/schema.ts';
import { specText } from '../spec/write-spec.ts';
import { draftCluster } from './draft/draft-cluster.ts';
import type { PlanInput } from './input.ts';
import { type Foreseen, findingOf, isImpossible } from './predict.ts';
import { readmeText } from './render/readme.ts';
import { formatIgnoredFiles, formatSecretsSection } from './render/secret-notes.ts';
import { nearestThatWorks } from './resolve/nearest.ts';
import { resolve } from './resolve/resolve.ts';

export function factsFile(node: string): string {
  return `facts/${node}.json`;
}

function spelledOut(spec: Spec, cluster: Cluster): Spec {
  const isGiven = DISTROS[spec.distro].provider === 'existing';
  return {
    ...spec,
    version: SPEC_VERSION,
    name: cluster.name,
    kubernetes: cluster.isVersionOpen ? undefined : (spec.kubernetes ?? minorName(cluster.release.minor)),
    cni: spec.cni ?? 'default',
    podSecurity: cluster.podSecurity,
    // Named, so that it also outlasts the lock, which is deleted to get a newer patch release.
    ingress: cluster.keptDefaults?.includes('ingress')
      ? (cluster.ingress?.name ?? 'none')
      : (spec.ingress ?? 'default'),
    network: cluster.network,
    nodes: isGiven ? spec.nodes : nodesOf(spec),
    timeouts: { step: getStepLimit(spec) },
    context: cluster.context ?? spec.context,
  };
}

function findingsOf(input: PlanInput, foreseen: readonly Foreseen[]): Finding[] {
  const nearest = foreseen.some(isImpossible) ? nearestThatWorks(input, foreseen) : undefined;
  return foreseen.map((item) => {
    const finding = findingOf(item, input.applying ?? false);
    if (!isImpossible(item)) return finding;
    return {
      ...finding,
      fix: `${finding.fix} ${nearest ?? ''}`.trim() || 'No single other answer mends it: change the nodes.',
    };
  });
}

function missingManifests({ manifests }: Cluster, { applying, source }: PlanInput): Finding[] {
  return manifests.flatMap(({ path, form }, index) =>
    form === 'missing'
      ? {
          id: 'manifest-missing',
          severity: applying ? 'error' : 'warning',
          message: `manifests lists ${path}, which does not exist.`,
          fix: "Create it or remove the entry. A path starts at the spec's folder.",
          ...source?.place(['manifests', index]),
        }
      : [],
  );
}

function recordFiles(input: PlanInput, cluster: Cluster, spec: Spec): PlannedFile[] {
  const facts = cluster.nodes.flatMap(({ name }) => {
    const known = input.recordedFacts?.get(name) ?? input.facts?.get(name);
    return known === undefined ? [] : { path: factsFile(name), text: factsText(dropPrivateFacts(known)) };
  });
  return [
    { path: SPEC_FILE, text: specText(spec, input.source) },
    { path: LOCK_FILE, text: lockText(cluster, ADDONS) },
    ...facts,
  ];
}

/** Pure: the same input gives the same bytes. A plan with an error among its findings must not be applied. */
export function plan(input: PlanInput): Plan | Refusal {
  const { cluster, foreseen } = resolve(input);
  const foreseenFindings = findingsOf(input, foreseen);
  if (cluster === null) return { cluster, findings: foreseenFindings };

  const { draft, findings } = draftCluster(cluster, DISTROS[cluster.distro], foreseen);
  const spec = spelledOut(input.spec, cluster);
  const steps = draft.steps(cluster.nodes.map(({ name }) => name));
  const aboutWorkstation: readonly string[] = Object.values(TOOL_PITFALLS);
  const takenCareOf = foreseen
    .filter(({ id }) => !aboutWorkstation.includes(id))
    .filter(({ forecast }) => forecast.remedy !== undefined || ['prevented', 'note'].includes(forecast.outlook));
  const readme = readmeText(
    cluster,
    takenCareOf.map((item) => findingOf(item, false)),
    steps,
  );
  const drafted = draft.files();
  const depth = ({ path }: PlannedFile): number => Number(path.includes('/'));
  return {
    cluster,
    spec,
    findings: gravestFirst([...foreseenFindings, ...findings, ...missingManifests(cluster, input)]),
    files: [
      ...drafted.toSorted((a, b) => depth(a) - depth(b) || (a.path < b.path ? -1 : 1)),
      { path: 'README.md', text: readme + formatSecretsSection(drafted, spec) },
      ...recordFiles(input, cluster, spec),
      { path: '.gitignore', text: gitignore + formatIgnoredFiles(input.privateFiles) },
      { path: '.gitattributes', text: gitattributes },
    ],
    steps,
    stepLimitMs: durationMs(getStepLimit(spec)),
  };
}

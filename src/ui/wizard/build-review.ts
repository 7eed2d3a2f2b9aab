import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Finding, groupAcrossHosts } from '../../model/finding.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { Spec } from '../../model/spec.ts';
import { listEditedUserFiles, type Proposal, predictApply, proposeFolder } from '../../operations/generate/proposal.ts';
import { planFolderUpdate } from '../../operations/upgrade/upgrade-plan.ts';
import { buildEndingMenu } from '../../questions/ending.ts';
import { listReviewRows } from '../../questions/review-rows.ts';
import { joinWords, pluralize } from '../../util/text.ts';
import { describeFolder } from '../lines.ts';
import { formatUnifiedDiff } from '../reports/diff.ts';
import { type AnsweredOutcome, addProbedFacts, type WizardEnvironment } from './environment.ts';
import { buildReviewPages } from './review-pages.ts';
import type { Review } from './screens.ts';

export interface ReviewInput extends Pick<AnsweredOutcome, 'flags' | 'inputs' | 'spec'> {
  asked: readonly string[];
  /** The answers come from an earlier start of the wizard. */
  isResumed: boolean;
}

const MAX_NAMED_NODES = 3;

function describeFirstError(findings: readonly Finding[]): string | undefined {
  const error = findings.find(({ severity }) => severity === 'error');
  return error && `${error.message} ${error.fix}`;
}

function describeUnreachable(
  { prober, kubeContexts }: WizardEnvironment,
  { nodes = [], context }: Spec,
): string | undefined {
  const names = nodes
    .filter(({ host }) => (prober.getStatus(host)?.state ?? 'probed') !== 'probed')
    .map(({ name }) => name);
  const later = 'Write the files now, and apply later.';
  if (kubeContexts.getStatus(context)?.state === 'fails') return `${context} does not answer. ${later}`;
  if (names.length === 0) return undefined;
  return `Cannot log in to ${names.length > MAX_NAMED_NODES ? `${names.length} nodes` : joinWords(names)} yet. ${later}`;
}

function countProblems(findings: readonly Finding[]): string | undefined {
  const counts = (['error', 'warning'] as const).flatMap((severity) => {
    const { length } = groupAcrossHosts(findings.filter((finding) => finding.severity === severity));
    return length === 0 ? [] : pluralize(length, severity);
  });
  return counts.length === 0 ? undefined : `! First see ${joinWords(counts)} below`;
}

/** Someone who has just changed the answers of a saved spec expects that spec to be edited, but not their manifests. */
function listUnaskedEdits(
  proposal: Proposal,
  { inputs: { source, settings }, spec, isResumed }: ReviewInput,
): string[] {
  const toJson = (value: object): unknown => JSON.parse(JSON.stringify(value));
  // A spec without a distribution is changed by the recommended preset, and so by Enter alone.
  const hasChangedSpec = source?.spec.distro !== undefined && !isDeepStrictEqual(toJson(spec), toJson(settings));
  const migrates = (proposal.migration?.files.length ?? 0) > 0;
  return hasChangedSpec && !isResumed && !migrates ? [] : listEditedUserFiles(proposal);
}

export function buildReview(environment: WizardEnvironment, input: ReviewInput): Review {
  const { workstation, prober, menuEntries } = environment;
  const { flags, spec, asked } = input;
  const inputs = addProbedFacts(input.inputs, prober);
  const proposal = proposeFolder(inputs, spec, workstation);
  const { result, findings, folder } = proposal.prepared;
  const changed = existsSync(join(folder, SPEC_FILE))
    ? [...planFolderUpdate(proposal.prepared).files, ...(proposal.migration?.files ?? [])]
    : [];
  const diffs = changed.map(({ path, sections }) => formatUnifiedDiff(path, sections));
  return {
    rows: listReviewRows(spec, result.cluster, asked),
    warning: countProblems(findings),
    pages: buildReviewPages(result, findings, folder, diffs),
    ending: buildEndingMenu({
      place: describeFolder(folder),
      writeObstacle: flags.force && result.cluster !== null ? undefined : describeFirstError(findings),
      applyObstacle:
        describeUnreachable(environment, spec) ??
        describeFirstError([...predictApply(inputs, spec, workstation), ...findings]),
      editedFiles: listUnaskedEdits(proposal, input),
      operations: menuEntries.filter(({ isEnding }) => isEnding),
    }),
  };
}

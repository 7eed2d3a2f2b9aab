import { basename, resolve } from 'node:path';
import type { InputFile } from '../../manifests/edit/read-files.ts';
import { throwIfOnlyInputIsBad } from '../../manifests/edit/read-files.ts';
import type { UpgradeTarget } from '../../manifests/migrations/migration.ts';
import { type Coverage, describeCoverage } from '../../manifests/search/coverage.ts';
import type { Repository } from '../../manifests/search/read-repository.ts';
import { InputError } from '../../model/errors.ts';
import { hasErrors } from '../../model/finding.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { ProgressListener } from '../../model/progress.ts';
import type { UpgradePlan } from './upgrade-plan.ts';
import { mergeUpgradePlans, planManifestUpgrade } from './upgrade-plan.ts';

export const isSpec = ({ path }: InputFile): boolean => basename(path) === SPEC_FILE;

/** Computes the changes to standalone files and to the generated folders of `specs`. Nothing is written. */
export async function planUpgrade(
  paths: readonly string[],
  input: Repository,
  specs: readonly (string | undefined)[],
  target: UpgradeTarget & { version: string },
  { signal, onProgress }: { signal: AbortSignal; onProgress: ProgressListener },
): Promise<{ work: UpgradePlan; sources: InputFile[]; coverage: Coverage }> {
  if (specs.length > 0 && target.from < target.to) {
    throw new InputError(
      'usage',
      `--from does not apply to generated files, which are written only for 1.${target.to}.`,
      'Pass only the paths of your own manifests now, and upgrade the folder without --from when you upgrade the cluster.',
    );
  }
  // The planner is loaded only for a generated folder.
  const folders =
    specs.length === 0
      ? []
      : await import('./folder.ts').then(({ regenerate }) => specs.map((file) => regenerate(file, target.version)));
  const generated = new Set(folders.flatMap(({ generatedFiles }) => generatedFiles));
  const standaloneFiles = input.files.filter((file) => !isSpec(file) && !generated.has(resolve(file.path)));
  const userManifests = folders.map((folder) => folder.userManifests);
  const files = [...standaloneFiles, ...userManifests.flatMap((entry) => entry.files)];
  const migrated = new Set([...generated, ...files.map(({ path }) => resolve(path))]);
  const searched = input.searched.filter(({ path }) => !migrated.has(resolve(path)));
  const manifests = {
    searchedPods: searched.flatMap(({ path, podText: text }) =>
      text === undefined ? [] : { path, text, isTemplate: true },
    ),
    files: [...new Map(files.map((file) => [resolve(file.path), file])).values()],
    findings: [input, ...userManifests].flatMap(({ findings }) => findings),
    paths: [...paths, ...userManifests.flatMap((entry) => entry.paths)],
  };
  const others = planManifestUpgrade(manifests, target, onProgress);
  // The editor of templates is loaded only for a chart.
  const charts = manifests.files.some(({ chart, isChartValues }) => chart !== undefined || isChartValues)
    ? [await (await import('./charts.ts')).planChartUpgrades(manifests, target, { others, signal, onProgress })]
    : [];
  const work = mergeUpgradePlans(...folders.map((folder) => folder.work), others, ...charts);
  // A kustomization outside the given paths may have brought one of the searched files into the migration.
  const parsed = new Set(work.coverage?.parsed);
  const onlySearched = searched.filter(({ path }) => !parsed.has(path));
  work.findings = [...work.findings, ...input.findings, ...onlySearched.flatMap(({ findings }) => findings)];
  const readCount = work.readableCount + onlySearched.filter(({ outcome }) => outcome === 'searched').length;
  if (hasErrors(work.findings)) throwIfOnlyInputIsBad(readCount, work.findings);
  if (readCount === 0 && work.findings.length === 0) {
    const fix = 'Check the path. Documents, binary files and what git ignores are not checked.';
    throw new InputError('usage', `There is no file to check in ${paths.join(', ')}.`, fix);
  }
  const coverage = describeCoverage({ ...input, searched: onlySearched }, work.coverage);
  return { work, sources: manifests.files, coverage };
}

import { basename, resolve } from 'node:path';
import type { InputFile, InputFiles } from '../../manifests/edit/read-files.ts';
import { throwIfOnlyInputIsBad } from '../../manifests/edit/read-files.ts';
import type { UpgradeTarget } from '../../manifests/migrations/migration.ts';
import { InputError } from '../../model/errors.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { UpgradePlan } from './upgrade-plan.ts';
import { mergeUpgradePlans, planManifestUpgrade } from './upgrade-plan.ts';

export const isSpec = ({ path }: InputFile): boolean => basename(path) === SPEC_FILE;

/** Computes the changes to standalone files and to the generated folders of `specs`. Nothing is written. */
export async function planUpgrade(
  paths: readonly string[],
  input: InputFiles,
  specs: readonly (string | undefined)[],
  target: UpgradeTarget & { version: string },
): Promise<{ work: UpgradePlan; sources: InputFile[] }> {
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
  const manifests = {
    files: [...new Map(files.map((file) => [resolve(file.path), file])).values()],
    findings: [input, ...userManifests].flatMap(({ findings }) => findings),
    paths: [...paths, ...userManifests.flatMap((entry) => entry.paths)],
  };
  const work = mergeUpgradePlans(...folders.map((folder) => folder.work), planManifestUpgrade(manifests, target));
  work.findings.push(...input.findings);
  throwIfOnlyInputIsBad(work.readableCount, work.findings);
  if (work.readableCount === 0 && work.findings.length === 0)
    throw new InputError('usage', `There is no YAML or JSON in ${paths.join(', ')}.`, 'Check the path.');
  return { work, sources: manifests.files };
}

import { dirname, resolve } from 'node:path';
import { ManifestFile } from '../../edit/manifest-file.ts';
import type { Upgrade } from '../migration.ts';
import { listCommentedEntries } from './commented-patches.ts';
import { filterLostTypes, findRemovedType, listSelectedTypes } from './old-types.ts';
import { usesOldFields } from './operations.ts';

/** A target or an inline patch in a comment is not edited, so the user is told before switching it on. */
export function reportCommentedEntries(
  { target, findings }: Upgrade,
  kustomization: ManifestFile,
  findFile: (path: string) => ManifestFile | undefined,
): void {
  const { path } = kustomization;
  for (const { entry, line } of listCommentedEntries(kustomization)) {
    const inline = new ManifestFile({ path, text: entry.at('patch').text ?? '' });
    const patch = findFile(resolve(dirname(path), entry.at('path').text ?? '')) ?? inline;
    const operations = patch.roots.flatMap((root) => root.items());
    const selected = listSelectedTypes(entry.at('target'), target);
    const type =
      filterLostTypes(entry.at('target'), selected)[0] ??
      selected.find((candidate) => operations.some((operation) => usesOldFields(operation, candidate))) ??
      inline.objects.map((object) => findRemovedType(object, target)).find(Boolean);
    if (type === undefined) continue;
    findings.push({
      id: 'patch-outdated',
      severity: 'warning',
      message: `This commented-out patch is written for ${type.apiVersion} ${type.kind}, and upgrade does not edit comments.`,
      fix: 'Switch it on before you run upgrade, or rewrite it before you use it.',
      file: path,
      line,
    });
  }
}

import { isCustomApi } from '../../catalog/api-groups.ts';
import type { FileText, ManifestFile } from '../edit/manifest-file.ts';
import type { Repository } from './read-repository.ts';
import type { SearchedFile } from './search-file.ts';

export interface CustomKind {
  apiVersion: string;
  kind: string;
  count: number;
}

/** How far each of the files that were given to the migration could be judged. */
export interface MigrationCoverage {
  /** The YAML and JSON files that were parsed, and are edited where they need it. */
  parsed: string[];
  helmTemplates: string[];
  /** The files that were only searched for removed APIs. */
  searched: string[];
  customKinds: CustomKind[];
}

/** What `upgrade` did with all that is under the given paths. */
export interface Coverage extends Omit<MigrationCoverage, 'customKinds'> {
  notJudged: {
    /** Their API versions and the `master` label are checked, and their other fields are not. */
    customKinds: CustomKind[];
    ignored: string[];
    dependencies: string[];
    documents: string[];
    packagedCharts: string[];
    binaries: string[];
    unreadable: string[];
  };
}

function countCustomKinds(files: readonly ManifestFile[]): CustomKind[] {
  const kinds = new Map<string, CustomKind>();
  for (const { apiVersion, kind } of files.flatMap(({ objects }) => objects)) {
    // Any other value is not a type, and must not be shown.
    if (!isCustomApi(apiVersion) || !/^[a-z0-9.-]+\/v\w+ [A-Z]\w*$/.test(`${apiVersion} ${kind}`)) continue;
    const key = `${kind} ${apiVersion}`;
    kinds.set(key, { apiVersion, kind, count: (kinds.get(key)?.count ?? 0) + 1 });
  }
  return [...kinds.values()].sort((a, b) => b.count - a.count);
}

/** `files` are the parsed `sources`, in the same order. */
export function describeMigrationCoverage(
  sources: readonly FileText[],
  files: readonly ManifestFile[],
): MigrationCoverage {
  const coverage: MigrationCoverage = {
    parsed: [],
    helmTemplates: [],
    searched: [],
    customKinds: countCustomKinds(files),
  };
  for (const [index, { path, isTemplate, fault }] of files.entries()) {
    if (sources[index]?.chart !== undefined) coverage.helmTemplates.push(path);
    else coverage[isTemplate || fault !== undefined ? 'searched' : 'parsed'].push(path);
  }
  return coverage;
}

export function describeCoverage(
  { searched, ignored, dependencies, findings }: Repository,
  migrated: MigrationCoverage = { parsed: [], helmTemplates: [], searched: [], customKinds: [] },
): Coverage {
  const listPaths = (wanted: SearchedFile['outcome']): string[] =>
    searched.filter(({ outcome }) => outcome === wanted).map(({ path }) => path);
  return {
    parsed: migrated.parsed,
    helmTemplates: migrated.helmTemplates,
    searched: [...migrated.searched, ...listPaths('searched')].sort(),
    notJudged: {
      customKinds: migrated.customKinds,
      ignored,
      dependencies,
      documents: listPaths('document'),
      packagedCharts: listPaths('packaged-chart'),
      binaries: listPaths('binary'),
      unreadable: [...findings.flatMap(({ file }) => file ?? []), ...listPaths('unreadable')],
    },
  };
}

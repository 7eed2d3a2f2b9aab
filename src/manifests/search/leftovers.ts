import { findApiRemoval } from '../../catalog/api-lifetimes.ts';
import type { Finding } from '../../model/finding.ts';
import { countLineBreaks } from '../../util/lines.ts';
import { type FileSection, type FileText, locateObject, type ManifestFile } from '../edit/manifest-file.ts';
import { reportMasterLabels } from '../migrations/master-label.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import { findApiUses } from './api-uses.ts';
import { applyDoubt } from './file-roles.ts';
import { isOldApiVersion } from './known-apis.ts';
import { ADDON_API_REMOVED, reportAddonApi, reportApiUse } from './report-uses.ts';

export interface MigratedFile {
  file: ManifestFile;
  sections: readonly FileSection[];
  /** What the migration has reported in this file. */
  findings: readonly Finding[];
}

/** Reports the objects of a file whose API version an add-on has removed. */
function reportAddonObjects({ objects }: ManifestFile): Finding[] {
  return objects.flatMap((object) => {
    const finding = reportAddonApi(object.apiVersion, object.kind);
    return finding === undefined ? [] : { ...finding, ...locateObject(object, object.root.at('apiVersion')) };
  });
}

/** Whether the conversion of objects, or `reportAddonObjects`, reports an object of this type. */
const isJudgedAsObject = (apiVersion: string, kind: string, to: number): boolean =>
  findApiRemoval(apiVersion, kind, to) !== undefined || reportAddonApi(apiVersion, kind) !== undefined;

/** Reports the removed APIs that none of the file's findings is about, such as a manifest in a ConfigMap. */
function reportLeftoverApis({ file, sections, findings }: MigratedFile, target: UpgradeTarget): Finding[] {
  if (file.isTemplate || file.fault !== undefined)
    return findApiUses(file.text).flatMap((use) => reportApiUse(use, file.path, 'text', target));
  const remaining = sections.map(({ after }) => findApiUses(after));
  if (remaining.every((uses) => uses.length === 0)) return [];

  // Each object accounts for one use on its line. There may be others, as in JSON on one line.
  const objects = file.objects.filter(
    ({ apiVersion, root }) => isOldApiVersion(apiVersion) && root.at('apiVersion').exists,
  );
  const objectsByPlace = new Map<string, typeof objects>();
  for (const object of objects) {
    const place = `${object.root.at('apiVersion').line} ${object.apiVersion}`;
    const others = objectsByPlace.get(place) ?? [];
    objectsByPlace.set(place, others);
    others.push(object);
  }
  const objectLines = new Set([...objectsByPlace.keys()].map((place) => Number.parseInt(place, 10)));
  const reportedLines = new Set(findings.map(({ line }) => line));

  let firstLine = 1;
  return sections.flatMap(({ before, after }, index) => {
    const lineOffset = firstLine - 1;
    firstLine += countLineBreaks(before);
    const versions = new Set(remaining[index]?.map(({ apiVersion }) => apiVersion));
    const uses = before === after || versions.size === 0 ? (remaining[index] ?? []) : findApiUses(before);
    return uses.flatMap((found) => {
      const use = { ...found, line: found.line + lineOffset };
      if (!versions.has(use.apiVersion)) return [];
      const candidates = objectsByPlace.get(`${use.line} ${use.apiVersion}`) ?? [];
      const at = candidates.findIndex(({ kind }) => kind === (use.kind ?? kind));
      const [object] = at < 0 ? [] : candidates.splice(at, 1);
      if (object === undefined)
        return reportedLines.has(use.line) && !objectLines.has(use.line)
          ? []
          : reportApiUse(use, file.path, 'embedded', target);
      if (
        object.isRemoved ||
        reportedLines.has(use.line) ||
        isJudgedAsObject(object.apiVersion, object.kind, target.to)
      )
        return [];
      return reportApiUse({ ...use, kind: object.kind }, file.path, 'object', target);
    });
  });
}

/** Reports what is still outdated in a file after its migration. */
export function reportLeftovers(source: FileText, migrated: MigratedFile, target: UpgradeTarget): Finding[] {
  // The stage for Helm charts judges their templates, and the API versions among their values.
  if (source.chart !== undefined) return [];
  const apis = reportLeftoverApis(migrated, target).filter(
    ({ id }) => !source.isChartValues || id === ADDON_API_REMOVED,
  );
  return [
    ...apis.map((finding) => applyDoubt(finding, source)),
    ...reportAddonObjects(migrated.file),
    ...reportMasterLabels(migrated.file, target.to),
  ];
}

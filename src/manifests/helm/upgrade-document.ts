import { findApiRemoval } from '../../catalog/api-lifetimes.ts';
import type { Finding } from '../../model/finding.ts';
import { ManifestFile } from '../edit/manifest-file.ts';
import { API_REMOVED, convertObject } from '../migrations/apis/index.ts';
import { findChanges } from '../migrations/changed-files.ts';
import { Upgrade, type UpgradeTarget } from '../migrations/migration.ts';
import { updateReferences } from '../migrations/references.ts';

export interface DocumentObject {
  apiVersion: string;
  kind: string;
  /** The line of its `apiVersion`. */
  line: number;
  /** Whether the target does not serve it. */
  isOld: boolean;
  isMoved: boolean;
}

export interface UpgradedDocument {
  /** `false` if the text is not valid YAML. It is then unchanged. */
  isValid: boolean;
  text: string;
  /** The lines of these count from the start of the document. */
  findings: Finding[];
  /** The objects as they were before the upgrade. */
  objects: DocumentObject[];
}

/** With `onlyApis`, objects and references move to new API versions, and the other migrations are left out. */
export type DocumentUpgrader = (text: string, options?: { onlyApis: boolean }) => UpgradedDocument;

const PATH = 'document.yaml';

interface Migrated {
  file: ManifestFile;
  text: string;
  findings: Finding[];
}

/** A PodSecurityPolicy is left alone, because its replacement needs the objects of a whole namespace. */
function migrateFully(text: string, target: UpgradeTarget): Migrated {
  const { groups, findings, pass } = findChanges([{ path: PATH, text }], [], {
    ...target,
    skips: 'policy-migration',
    hasNoPatches: true,
  });
  return { file: pass.files[0] as ManifestFile, text: groups[0]?.[0]?.text ?? text, findings };
}

function migrateApis(text: string, target: UpgradeTarget): Migrated {
  const file = new ManifestFile({ path: PATH, text });
  const upgrade = new Upgrade([file], target);
  for (const object of file.objects) {
    updateReferences(upgrade, object);
    convertObject(upgrade, object);
  }
  return { file, text: file.render(), findings: upgrade.findings };
}

function describeResult({ file, text, findings }: Migrated, to: number): UpgradedDocument {
  const objects = file.objects.map(({ apiVersion, kind, root }) => {
    const { line } = root.at('apiVersion');
    const isMoved = findings.some(
      (finding) => finding.id === API_REMOVED && finding.severity === 'info' && finding.line === line,
    );
    return { apiVersion, kind, line, isOld: findApiRemoval(apiVersion, kind, to) !== undefined, isMoved };
  });
  return { isValid: file.fault === undefined && !file.isTemplate, text, findings, objects };
}

/** Returns a function that upgrades one document of a chart. It remembers its results, since variants repeat them. */
export function createDocumentUpgrader(target: UpgradeTarget): DocumentUpgrader {
  const known = new Map<string, UpgradedDocument>();
  return (text, options) => {
    const full = known.get(text) ?? describeResult(migrateFully(text, target), target.to);
    known.set(text, full);
    // Only the full migration finds out whether a document can be edited safely at all.
    return options?.onlyApis && full.text !== text ? describeResult(migrateApis(text, target), target.to) : full;
  };
}

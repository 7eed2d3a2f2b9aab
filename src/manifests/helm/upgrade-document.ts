import { findApiRemoval } from '../../catalog/api-lifetimes.ts';
import type { Finding } from '../../model/finding.ts';
import { ManifestFile } from '../edit/manifest-file.ts';
import { API_REMOVED } from '../migrations/apis/index.ts';
import { findChanges } from '../migrations/changed-files.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';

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

export type DocumentUpgrader = (text: string) => UpgradedDocument;

/**
 * Returns a function that upgrades one document of a chart, and remembers its results. A PodSecurityPolicy is left
 * alone, because its replacement needs the objects of a whole namespace.
 */
export function createDocumentUpgrader(target: UpgradeTarget): DocumentUpgrader {
  const known = new Map<string, UpgradedDocument>();
  const upgrade = (text: string): UpgradedDocument => {
    const source = { path: 'document.yaml', text };
    const { groups, findings, pass } = findChanges([source], [], { ...target, skips: 'policy-migration' });
    const [file = new ManifestFile(source)] = pass.files;
    return {
      isValid: file.fault === undefined && !file.isTemplate,
      text: groups[0]?.[0]?.text ?? text,
      findings,
      objects: file.objects.map(({ apiVersion, kind, root }) => {
        const { line } = root.at('apiVersion');
        const isOld = findApiRemoval(apiVersion, kind, target.to) !== undefined;
        const isMoved = findings.some(
          (finding) => finding.id === API_REMOVED && finding.severity === 'info' && finding.line === line,
        );
        return { apiVersion, kind, line, isOld, isMoved };
      }),
    };
  };
  return (text) => {
    const result = known.get(text) ?? upgrade(text);
    known.set(text, result);
    return result;
  };
}

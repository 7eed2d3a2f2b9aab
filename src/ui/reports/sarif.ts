import { isAbsolute, normalize, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding, Severity } from '../../model/finding.ts';

const SARIF_LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };

function toUri(file: string): string {
  if (file === '-') return 'stdin';
  return isAbsolute(file) ? pathToFileURL(file).href : normalize(file).split(sep).map(encodeURIComponent).join('/');
}

function buildLocations({ file, line, object, namespace }: Finding): object[] {
  if (file === undefined) return [];
  const fullyQualifiedName = namespace ? `${namespace}/${object}` : object;
  return [
    {
      physicalLocation: { artifactLocation: { uri: toUri(file) }, ...(line && { region: { startLine: line } }) },
      ...(object && { logicalLocations: [{ name: object, fullyQualifiedName, kind: 'resource' }] }),
    },
  ];
}

/** Builds a SARIF 2.1.0 log of one run. `version` is kubeusher's version. */
export function buildSarifLog(findings: readonly Finding[], version: string): object {
  const ids = [...new Set(findings.map(({ id }) => id))];
  const rules = ids.map((id) => ({ id, shortDescription: { text: id.replaceAll('-', ' ') } }));
  const results = findings.map((finding) => ({
    ruleId: finding.id,
    ruleIndex: ids.indexOf(finding.id),
    level: SARIF_LEVELS[finding.severity],
    // In SARIF a single brace marks a placeholder.
    message: { text: `${finding.message} ${finding.fix}`.replace(/[{}]/g, '$&$&') },
    locations: buildLocations(finding),
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'kubeusher', version, rules } }, results }],
  };
}

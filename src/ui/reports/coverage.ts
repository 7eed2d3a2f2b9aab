import type { Coverage } from '../../manifests/search/coverage.ts';
import { formatCount } from '../../util/limits.ts';
import { summarizeWords } from '../../util/text.ts';
import type { Line } from '../lines.ts';

const MAX_NAMES = 4;

type NotJudged = Coverage['notJudged'];

const LABELS: Record<keyof NotJudged, string> = {
  customKinds: 'The fields of custom kinds',
  ignored: 'Ignored by git',
  dependencies: 'Dependencies',
  packagedCharts: 'Packaged charts',
  binaries: 'Binary files',
  documents: 'Documents and logs',
  unreadable: 'Unreadable',
};

function formatRow(label: string, names: readonly string[], indent = ''): Line[] {
  const text = `${indent}${label} (${formatCount(names.length)}): ${summarizeWords(names, MAX_NAMES)}`;
  return names.length === 0 ? [] : [{ text, hangingIndent: indent.length + 2 }];
}

export function formatNotJudged({ customKinds, ...paths }: NotJudged): Line[] {
  const names = { ...paths, customKinds: [...new Set(customKinds.map(({ kind }) => kind))] };
  const rows = Object.entries(LABELS).flatMap(([key, label]) => formatRow(label, names[key as keyof NotJudged], '  '));
  return rows.length === 0 ? [] : [{ text: 'Not judged:' }, ...rows];
}

/** Says how far the input was checked. It is empty if there were only YAML and JSON files with built-in kinds. */
export function formatCoverage({ parsed, helmTemplates, searched, notJudged }: Coverage): Line[] {
  const others = [
    ...formatRow('Helm templates', helmTemplates),
    ...formatRow('Only searched for removed APIs', searched),
    ...formatNotJudged(notJudged),
  ];
  return others.length === 0 ? [] : [...formatRow('Read as YAML or JSON', parsed), ...others];
}

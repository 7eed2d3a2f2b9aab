import type { PlannedFile } from '../../model/plan.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import type { Spec } from '../../model/spec.ts';

/** Returns the lines of `.gitignore` for these files of the folder. */
export function formatIgnoredFiles(paths: readonly string[] = []): string {
  const lines = paths.map((path) => `/${path.replace(/[\\*?[]| $/g, '\\$&')}\n`);
  return lines.length === 0 ? '' : `# The spec reads secrets from these files\n${lines.join('')}`;
}

/** Returns the README's section on filling in secrets manually, or `''` if no file refers to a secret. */
export function formatSecretsSection(files: readonly PlannedFile[], { manifests = [] }: Spec): string {
  if (![...files.map(({ text }) => text), ...manifests].some(hasReferences)) return '';
  return `
## Secrets

\`$(secretFile:PATH)\` and \`$(secretVariable:NAME)\` stand for secrets, which this folder does not share. \`kubeusher apply\` fills them in. If you type the steps yourself, first replace each with its value, in a copy of the file that only you can read. No other program knows these references.
`;
}

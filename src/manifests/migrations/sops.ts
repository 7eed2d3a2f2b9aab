import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import type { ManifestFile } from '../edit/manifest-file.ts';

/** SOPS also signs the values that it leaves unencrypted, so the file no longer decrypts after any edit. */
export function isSopsFile(file: ManifestFile): boolean {
  // Reading a value from an edited document parses it again, so the cheaper text search comes first.
  return file.text.includes('sops') && file.roots.some((root) => root.at('sops', 'mac').isSet);
}

/** `changes` are the edits that the file would get if it were not encrypted. */
export function reportSopsFile({ path }: ManifestFile, changes: readonly Finding[] | undefined, to: number): Finding {
  const command = `${formatShellLine(['sops', '--decrypt', '--', path])} | kubeusher upgrade - --to 1.${to}`;
  const fix = `Make any changes with sops itself. This prints the upgraded text, with its secrets:\n$ ${command}`;
  const finding = { id: 'sops-encrypted', fix, file: path, line: changes?.[0]?.line };
  if (changes === undefined) {
    const message = 'This file is encrypted with SOPS, so it is left unchanged. Its encrypted values are not checked.';
    return { ...finding, severity: 'warning', message };
  }
  const message = `This file needs a change for Kubernetes 1.${to}, but it is encrypted with SOPS, and would not decrypt after an edit. It is left unchanged.`;
  return { ...finding, severity: 'error', message };
}

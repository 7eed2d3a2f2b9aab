import type { Finding } from '../finding.ts';
import { hideSecrets } from './detector.ts';

/** Hides the secrets in findings that quote the user's files. */
export function hideFindingSecrets(findings: readonly Finding[]): Finding[] {
  // The results are cached, because thousands of objects produce the same few texts.
  const cache = new Map<string, string>();
  const hide = (text: string): string => {
    const hidden = cache.get(text) ?? hideSecrets(text);
    cache.set(text, hidden);
    return hidden;
  };
  return findings.map((finding) => ({ ...finding, message: hide(finding.message), fix: hide(finding.fix) }));
}

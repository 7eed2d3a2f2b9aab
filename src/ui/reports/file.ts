import type { Line, Tone } from '../lines.ts';

/** Formats a file under a heading. A screen dims its comments, and shows the keys of YAML in colour. */
export function formatFile(path: string, text: string): Line[] {
  const [isYaml, isMarkdown] = [/\.(ya?ml|lock)$/.test(path), path.endsWith('.md')];
  const getTone = (line: string): Tone | undefined =>
    /^\s*#/.test(line) ? (isMarkdown ? 'accent' : 'dim') : isYaml ? 'yaml' : undefined;
  const lines = text.trimEnd().split('\n');
  return [{ text: `── ${path}`, tone: 'heading' }, ...lines.map((line) => ({ text: line, tone: getTone(line) }))];
}

/** Gives all nodes' files one name, so that a long list of files does not grow with the cluster. */
export function abbreviateNodePath(path: string): string {
  return path.replace(/^(nodes|facts)\/.*/, '$1/…');
}

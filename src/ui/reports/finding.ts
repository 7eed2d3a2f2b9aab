import { type Finding, groupAcrossHosts, type Severity, sortBySeverity } from '../../model/finding.ts';
import { command, type Line, type Tone } from '../lines.ts';

const MARKS: Record<Severity, [mark: string, tone: Tone | undefined]> = {
  error: ['✖', 'error'],
  warning: ['!', 'warning'],
  info: ['✔', undefined],
};

function formatLocation({ file, line, host }: Finding): string {
  const location = file === undefined ? host : line === undefined ? file : `${file}:${line}`;
  return location === undefined ? '' : `${location}: `;
}

/** A line that starts with `$ ` is a command, and is never wrapped. */
export function formatFixLines(fix: string, indent: number, tone?: Tone): Line[] {
  const margin = ' '.repeat(indent);
  return fix
    .split('\n')
    .map((text) =>
      text.startsWith('$ ')
        ? { ...command(text.slice(2), indent + 2), tone: 'accent' }
        : { text: margin + text, hangingIndent: indent, tone },
    );
}

export function formatFindings(findings: readonly Finding[]): Line[] {
  return sortBySeverity(groupAcrossHosts(findings)).flatMap((finding, index, all): Line[] => {
    // If several objects have the same fix, it is printed once, after the last of them.
    const next = all[index + 1];
    const sharesFixWithNext = finding.object !== undefined && next?.id === finding.id && next.fix === finding.fix;
    const [mark, tone] = MARKS[finding.severity];
    const evidence = finding.evidence
      ?.split('\n')
      .map((text): Line => ({ text: `  │ ${text}`, tone: 'dim', hangingIndent: 4 }));
    return [
      { text: `${mark} ${formatLocation(finding)}${finding.message} [${finding.id}]`, tone, hangingIndent: 2 },
      ...(evidence ?? []),
      ...(sharesFixWithNext ? [] : formatFixLines(finding.fix, 2, finding.severity === 'info' ? 'dim' : undefined)),
    ];
  });
}

import { spawnSync } from 'node:child_process';
import { errorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Edit } from '../../plan/edits/edited-file.ts';
import { listStatements } from '../../plan/edits/text-edits.ts';

type Fault = { message: string; line: number } | undefined;

// None of these messages quotes the parser's, which may quote the line and a credential in it.
function checkScript(text: string): Fault {
  const { status, stderr } = spawnSync('/bin/sh', ['-n'], { input: text, encoding: 'utf8', env: { LC_ALL: 'C' } });
  if (status === 0 || status === null) return undefined;
  return { message: 'sh cannot parse this script.', line: Number(/(\d+):/.exec(stderr)?.[1] ?? 1) };
}

function checkJson(text: string): Fault {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    const offset = Number(/at position (\d+)/.exec(errorMessage(error))?.[1] ?? text.length);
    return { message: 'This is not valid JSON.', line: text.slice(0, offset).trimEnd().split('\n').length };
  }
}

function checkAssignments(text: string): Fault {
  const other = listStatements(text).find((statement) => !/^;|^[^=\s]+\s*=/.test(statement.text));
  return other && { message: 'This line does not have the form name=value.', line: other.line };
}

const CHECKS: [RegExp, (text: string) => Fault][] = [
  [/\.sh$/, checkScript],
  [/\.(conflist|json)$/, checkJson],
  [/\/sysctl-[^/]*\.conf$|\.env$/, checkAssignments],
];

/** Checks an edited file that is not YAML. A node would run a script up to its fault, and stop halfway. */
export function checkSyntax({ path, file, shipped }: Edit): Finding[] {
  const fault = CHECKS.find(([name]) => name.test(path))?.[1](shipped);
  const fix = 'Correct it, or delete the file to have it generated again.';
  return fault === undefined ? [] : [{ id: 'invalid-syntax', severity: 'error', fix, file, ...fault }];
}

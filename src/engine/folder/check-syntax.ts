import { spawnSync } from 'node:child_process';
import { getErrorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { FileEdit } from '../../plan/edits/edited-file.ts';
import { listStatements } from '../../plan/edits/text-edits.ts';

type SyntaxProblem = { message: string; line: number } | undefined;

// These messages never quote the parser's error, which may quote a line that contains a credential.
function checkScript(text: string): SyntaxProblem {
  const { status, stderr } = spawnSync('/bin/sh', ['-n'], { input: text, encoding: 'utf8', env: { LC_ALL: 'C' } });
  if (status === 0 || status === null) return undefined;
  return { message: 'sh cannot parse this script.', line: Number(/(\d+):/.exec(stderr)?.[1] ?? 1) };
}

function checkJson(text: string): SyntaxProblem {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    const offset = Number(/at position (\d+)/.exec(getErrorMessage(error))?.[1] ?? text.length);
    return { message: 'This is not valid JSON.', line: text.slice(0, offset).trimEnd().split('\n').length };
  }
}

function checkAssignments(text: string): SyntaxProblem {
  const invalid = listStatements(text).find((statement) => !/^;|^[^=\s]+\s*=/.test(statement.text));
  return invalid && { message: 'This line does not have the form name=value.', line: invalid.line };
}

const CHECKS: [RegExp, (text: string) => SyntaxProblem][] = [
  [/\.sh$/, checkScript],
  [/\.(conflist|json)$/, checkJson],
  [/\/sysctl-[^/]*\.conf$|\.env$/, checkAssignments],
];

/**
 * Checks the syntax of an edited file that is not YAML. A node would run a script up to the error, and stop halfway.
 */
export function checkSyntax({ path, file, shipped }: FileEdit): Finding[] {
  const problem = CHECKS.find(([name]) => name.test(path))?.[1](shipped);
  const fix = 'Correct the syntax, or delete the file to have it generated again.';
  return problem === undefined ? [] : [{ id: 'invalid-syntax', severity: 'error', fix, file, ...problem }];
}

import { RUN_AGAIN_ADVICE, STEP_FAILED } from '../../engine/steps/failure.ts';
import type { Finding } from '../../model/finding.ts';
import { measureWidest } from '../columns.ts';
import { type Line, wrapLines, wrapToRows } from '../lines.ts';
import { getPrintWidth, type OutputStream } from '../print.ts';
import { formatFindings } from '../reports/finding.ts';

/** The blank lines around the failure, and the menu below it with its title and key hints. */
const MENU_ROWS = 9;
const MIN_ROWS = 6;
const FAILED_STEP_ROWS = 2;

/** The menu offers a retry and the log, so the failure does not mention them. */
export function formatFailure(errors: readonly Finding[]): Line[] {
  return formatFindings(errors).filter(({ text }) => !text.includes(RUN_AGAIN_ADVICE));
}

/**
 * Returns as much of the failure as fits above the menu. The cause and its fix come first, and the step that failed
 * keeps its place below them.
 */
export function fitFailure(errors: readonly Finding[], stream: OutputStream): { lines: Line[]; isWhole: boolean } {
  const [width, rows] = [getPrintWidth(stream), Math.max(MIN_ROWS, (stream.rows || 24) - MENU_ROWS)];
  const wrap = (line: Line): Line[] => wrapLines([line], width, 'print');
  // The terminal itself wraps a command that is too long.
  const countRows = (lines: readonly Line[]): number =>
    lines
      .flatMap(wrap)
      .reduce((sum, { text }) => sum + Math.max(1, Math.ceil(measureWidest([text]) / (stream.columns || 80))), 0);
  const whole = formatFailure(errors);
  if (countRows(whole) <= rows) return { lines: whole, isWhole: true };

  const failedStep = formatFailure(errors.slice(1).filter(({ id }) => id === STEP_FAILED)).slice(0, 1);
  const ending =
    errors[0]?.id === STEP_FAILED ? [] : failedStep.flatMap((line) => wrapToRows(line, width, FAILED_STEP_ROWS));
  const [headline, ...rest] = formatFailure(
    errors.filter(({ id }) => id === errors[0]?.id).map(({ evidence: _, ...error }) => error),
  );
  const lines = headline === undefined ? [] : wrapToRows(headline, width, Math.ceil(rows / 2));
  const next = rest.findIndex((_, at) => countRows([...lines, ...rest.slice(0, at + 1), ...ending]) > rows);
  const advice = next < 0 ? rest : rest.slice(0, next);
  // A line that introduces a command is no use without that command.
  if (advice.at(-1)?.text.endsWith(':')) advice.pop();
  return { lines: [...lines, ...advice, ...ending], isWhole: false };
}

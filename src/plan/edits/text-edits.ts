import { keepsValue } from './differences.ts';
import type { FileEdit } from './edited-file.ts';

export interface TextLine {
  text: string;
  line: number;
}

/** How an edit affects the purpose that a file was generated for. */
export interface EditEffect {
  line: number;
  /** The generated setting that the edit has undone. Absent if kubeusher cannot tell what the edit does. */
  setting?: string;
}

/** Lists the lines that are neither blank nor a comment. In an AppArmor profile, `#include` is not a comment. */
export function listStatements(text: string): TextLine[] {
  return text
    .split('\n')
    .map((line, index) => ({ text: line.trim(), line: index + 1 }))
    .filter((line) => !/^(#(?!include)|$)/.test(line.text));
}

function splitSetting({ text }: TextLine): { key: string; value: string } {
  const [key = '', ...value] = text.split('=');
  // sysctl accepts slashes in place of dots, and a leading dash that ignores a failure.
  return {
    key: key
      .trim()
      .replace(/^-|\+$/g, '')
      .replaceAll('/', '.'),
    value: value.join('=').trim(),
  };
}

/** In a file of `key = value` lines, other keys do no harm. */
function checkSettings(
  path: string,
  planned: readonly TextLine[],
  shipped: readonly TextLine[],
): EditEffect | undefined {
  for (const statement of planned) {
    const { key, value } = splitSetting(statement);
    const keepsSetting = (line: TextLine): boolean => {
      const now = splitSetting(line).value;
      return keepsValue(now, value) || (/\.max_/.test(key) && Number(now) >= Number(value));
    };
    const sameKey = shipped.filter((line) => splitSetting(line).key === key);
    const last = sameKey.at(-1);
    if (last !== undefined && keepsSetting(last)) continue;
    // Only for sysctl is it certain that a later line replaces an earlier one.
    const isCertain = /\/sysctl-/.test(path) || !sameKey.some(keepsSetting);
    return {
      line: last?.line ?? Math.min(statement.line, shipped.at(-1)?.line ?? 1),
      ...(isCertain && { setting: statement.text }),
    };
  }
  return undefined;
}

/** Returns `undefined` if the edit leaves everything generated intact. The effect of an edited script is unknown. */
export function checkTextEdit(edit: FileEdit): EditEffect | undefined {
  const [planned, shipped] = [listStatements(edit.planned), listStatements(edit.shipped)];
  if (edit.path.endsWith('.conf')) return checkSettings(edit.path, planned, shipped);
  const changed = shipped.find(({ text }, index) => text !== planned[index]?.text);
  return changed === undefined && shipped.length === planned.length
    ? undefined
    : { line: (changed ?? shipped.at(-1))?.line ?? 1 };
}

/** A node reads its sysctl files in the order of their names, so an edit of a later one can override a remedy's. */
export function checkLaterSysctls(remedy: { file: string; text: string }, later: FileEdit): EditEffect | undefined {
  const [start] = /^.*\/sysctl-/.exec(remedy.file) ?? [];
  if (start === undefined || !later.path.startsWith(start) || later.path <= remedy.file) return undefined;
  const shipped = listStatements(later.shipped);
  const keys = shipped.map((statement) => splitSetting(statement).key);
  const repeated = listStatements(remedy.text).filter((statement) => keys.includes(splitSetting(statement).key));
  return checkSettings(later.path, repeated, shipped);
}

import type { SourceText, TextPosition } from './source-text.ts';

const MAX_LINES = 80;
/** How far apart the branches of a choice between API versions can be. */
const CHOICE_LINES = 4;

const CLUSTER_VERSION =
  /Capabilities|semverCompare|api-(versions|resources)|(kube|k8s|cluster|server)[\w.-]{0,20}(version|minor)|\bminor\b/i;
const BRANCH = /^\s*(\{[{%]-?|<%-?|%\{~?|\})?\s*(if|ifn?eq|elif|elsif|else if|unless|case)\b|[:=]\s*if\s/;
const END_OF_BRANCHES = /^\s*((\{[{%]-?|<%-?|%\{~?)\s*end(if)?\b|(fi|esac|endif)\b)/;
const TASK_START = /^\s*- name:/;

/** Finds the conditions of the `if` blocks that are open at this line, including those of their earlier branches. */
function listOpenConditions(lines: readonly string[], lineIndex: number): string[] {
  const conditions: string[] = [];
  let closed = 0;
  for (const line of lines.slice(Math.max(0, lineIndex - MAX_LINES), lineIndex).reverse()) {
    const start = line.slice(0, 400);
    if (END_OF_BRANCHES.test(start)) closed++;
    else if (!BRANCH.test(start) || /\bend(if)?\b|\bfi$/.test(start)) continue;
    else if (closed === 0) conditions.push(start);
    else if (!/\bel(s?if|se)\b/.test(start)) closed--;
  }
  return conditions;
}

/** Finds the `when` of the Ansible task, or the `count` of the Terraform resource, that this line is in. */
function listBlockConditions(lines: readonly string[], lineIndex: number): string[] {
  const getIndent = (line = ''): number => line.search(/\S/);
  const indent = getIndent(lines[lineIndex]);
  const isBoundary = (line: string): boolean =>
    /^(resource |\}|---)/.test(line) || (TASK_START.test(line) && getIndent(line) < indent);
  const sides = [
    lines.slice(Math.max(0, lineIndex - MAX_LINES), lineIndex).reverse(),
    lines.slice(lineIndex + 1, lineIndex + MAX_LINES),
  ];
  return sides.flatMap((side) => {
    const end = side.findIndex(isBoundary);
    return side.slice(0, end < 0 ? undefined : end).filter((line) => /^\s*(when:|count\s*=)/.test(line));
  });
}

/** Whether the branches around this line choose among API versions, and none of them is a stable one. */
function hasOnlyPrereleases(lines: readonly string[], lineIndex: number): boolean {
  const nearby = lines
    .slice(Math.max(0, lineIndex - CHOICE_LINES), lineIndex + CHOICE_LINES + 1)
    .map((line) => line.slice(0, 400));
  const values = nearby
    .filter((line) => line === nearby[Math.min(lineIndex, CHOICE_LINES)] || !BRANCH.test(line))
    .join('\n');
  const versions = new Set(values.match(/(?<!Has "[^"]*)\b[a-z][a-z0-9.]*\/v\d\w*/g));
  return (
    nearby.some((line) => /\belse\b|\bternary\b|\s\?\s/.test(line)) &&
    versions.size > 1 &&
    [...versions].every((version) => /alpha|beta/.test(version))
  );
}

/** Whether the file decides by the cluster's version if it uses the API version at this position. */
export function isBehindVersionTest({ lines }: SourceText, { lineIndex, before, after }: TextPosition): boolean {
  if (hasOnlyPrereleases(lines, lineIndex)) return false;
  const line = `${before} ${after}`;
  const ownLine = /\b(if|ternary)\b|\s\?\s|&&|\|\|/.test(line) ? [line] : [];
  return [...ownLine, ...listOpenConditions(lines, lineIndex), ...listBlockConditions(lines, lineIndex)].some((text) =>
    CLUSTER_VERSION.test(text),
  );
}

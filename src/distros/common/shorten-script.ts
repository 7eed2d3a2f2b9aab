// Removes the parts of kubeusher's own scripts that a host never runs. This is no shell parser: it relies on the
// templates' layout, in which a block ends at the indentation at which it began.

const MULTI_LINE_CASE = /^( *)case (\$manager\S*) in\n([\s\S]*?)^\1esac\n/gm;
const ONE_LINE_CASE = /^( *)case \$manager in (.*) ;; esac\n/gm;
const MULTI_LINE_IF = /^if \[ "\$manager" = (\S+) \]; then\n([\s\S]*?)^else\n([\s\S]*?)^fi\n/gm;
const ONE_LINE_IF = /if \[ "\$manager" = (\S+) \]; then (.*); else (.*); fi/g;
/** Lines that only some package managers need, between `#for dnf | yum` and `#end`. No script keeps these two marks. */
const MARKED_LINES = /^#for (.*)\n([\s\S]*?)^#end\n/gm;
/** A function or a plain assignment at the top level, with the comment above it. */
const DEFINITION = /^(?:# .*\n)*([a-z_]+)(?:\(\) \{ .* \}|\(\) [{(]\n(?:(?: .*)?\n)*[})]|='[^'\n]*'|=[^\s`('"]*)\n/gm;

/** `patterns` is what comes before the `)` of a branch. Only the part of a pattern before a colon is the manager. */
function canMatch(patterns: string, manager: string): boolean {
  return patterns.split(' | ').some((pattern) => pattern.startsWith('*') || pattern.split(':')[0] === manager);
}

function splitBranch(branch: string): { patterns: string; body: string } {
  const end = branch.indexOf(')');
  return { patterns: branch.slice(0, end).trim(), body: branch.slice(end + 1).replace(/\s*;;\n$/, '') };
}

function findBranchBody(branches: readonly string[], manager: string, indent: string): string {
  const body = branches.map(splitBranch).find(({ patterns }) => canMatch(patterns, manager))?.body ?? '';
  if (body === '') return '';
  return `${body.startsWith('\n') ? body.slice(1).replace(/^ {4}/gm, '') : indent + body.trim()}\n`;
}

/** Replaces each `case` or `if` on `$manager` with the branch that this package manager takes. */
function selectBranches(script: string, manager: string): string {
  const chooseBranch = (_: string, tested: string, ifEqual: string, otherwise: string): string =>
    (tested === manager ? ifEqual : otherwise).replace(/^ {2}/gm, '');
  return script
    .replace(MARKED_LINES, (_, patterns: string, lines: string) => (canMatch(patterns, manager) ? lines : ''))
    .replace(MULTI_LINE_IF, chooseBranch)
    .replace(ONE_LINE_IF, chooseBranch)
    .replace(MULTI_LINE_CASE, (_, indent: string, subject: string, body: string) => {
      const branches = body.split(new RegExp(`^(?=${indent}  \\S)`, 'm'));
      if (subject === '$manager') return findBranchBody(branches, manager, indent);
      // The rest of a subject such as `$manager:$version` is known only on the host.
      const possible = branches.filter((branch) => canMatch(splitBranch(branch).patterns, manager));
      return possible.length === 0 ? '' : `${indent}case ${subject} in\n${possible.join('')}${indent}esac\n`;
    })
    .replace(ONE_LINE_CASE, (_, indent: string, body: string) => findBranchBody(body.split(' ;; '), manager, indent));
}

/** Removes each line that runs only if a flag is true, with its comment, if the flag starts as false and is never set. */
function dropDisabledLines(script: string): string {
  const flags = [...script.matchAll(/^([a-z_]+)=false$/gm)].map(([, name = '']) => name);
  return flags
    .filter((name) => script.split(`${name}=`).length === 2)
    .reduce(
      (text, name) =>
        text.replace(
          new RegExp(`^( *# .*\\n)* *(! \\$${name} \\|\\| .*|if \\$${name}; then [^;\\n]*; fi)\\n`, 'gm'),
          '',
        ),
      script,
    );
}

/** Removes the functions and variables that nothing in the script mentions. */
function dropUnusedDefinitions(script: string): string {
  for (const { 0: definition, 1: name, index } of script.matchAll(DEFINITION)) {
    const rest = script.slice(0, index) + script.slice(index + definition.length);
    const isFunction = new RegExp(`^${name}\\(\\)`, 'm').test(definition);
    const use = new RegExp(isFunction ? `(?<![\\w$-])${name}(?![\\w=-])` : `\\$\\{?${name}\\b`);
    if (!use.test(rest.replace(/^ *#.*/gm, ''))) return dropUnusedDefinitions(rest);
  }
  return script;
}

/** Returns the script for any host. */
export function keepWholeScript(script: string): string {
  return script.replace(MARKED_LINES, '$2');
}

/** Returns the script without what never runs on a host with this package manager. */
export function shortenScript(script: string, manager: string): string {
  const selected = dropUnusedDefinitions(selectBranches(script, manager));
  return dropUnusedDefinitions(dropDisabledLines(selected)).replace(/\n{3,}/g, '\n\n');
}

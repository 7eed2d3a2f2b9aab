import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { InputError } from '../../model/errors.ts';
import { checkLength } from '../../spec/yaml-limits.ts';
import { formatCount, MAX_DEPTH } from '../../util/limits.ts';
import { isWhollyUnknown, markUnknown } from '../common/unknown-values.ts';
import { SYSTEMD_UNIT } from '../detect-format.ts';
import type { Token } from '../rancher/flags.ts';
import { findInnerScript, getProgram, MAX_ARGUMENTS, type ShellCommand, unwrapCommand } from './command.ts';
import { expandFields, expandText, type Variables } from './words.ts';

const MAX_STEPS = 1_000_000;
const DECLARATIONS = /^(export|declare|typeset|local|readonly)$/;

/** What a part of a script runs in. */
interface Context {
  text: string;
  findLine(offset: number): number;
  variables: Variables;
  host?: string;
  branches: readonly object[];
  depth: number;
}

/** Makes the variables that a branch has changed unknown, except for the start of a value that it only added to. */
function forgetChanges(variables: Variables, branch: Variables): void {
  for (const [name, changed] of branch) {
    const before = variables.get(name)?.items ?? [];
    const [old, current] = [before.join(' '), changed.items.join(' ')];
    const kept = old !== '' && current.startsWith(`${old} `) ? before : [];
    const unknown = markUnknown(`$${name}`);
    const items = kept.length === 1 && changed.items.length === 1 ? [`${old} ${unknown}`] : [...kept, unknown];
    variables.set(name, variables.has(name) && old === current ? changed : { ...changed, items });
  }
}

/**
 * People forget to quote `memory.available<100Mi`, and the shell then reads a redirection. Returns the text of those
 * that follow an offset without a space, so that the value is not cut short.
 */
function findThresholds(redirects: readonly Redirection[], offset: number): string {
  const next = redirects.find(({ pos }) => pos === offset);
  if (next?.type !== 'Redirect' || next.operator !== '<' || !/^\d/.test(next.target?.value ?? '')) return '';
  return `<${next.target?.value}${findThresholds(redirects, next.end)}`;
}

/** Follows a script's variables and lists its commands. It runs nothing, and it enters every branch. */
class ScriptReader {
  readonly commands: ShellCommand[] = [];
  private readonly functions = new Map<
    string,
    { body: SyntaxNode; context: Context; state: 'new' | 'running' | 'called' }
  >();
  private steps = 0;

  constructor(private readonly file: string) {}

  read({ text, line }: Token, outer: Pick<Context, 'variables' | 'host' | 'branches' | 'depth'>): void {
    const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
    const findLine = (offset: number): number => line + breaks.findLastIndex((index) => index < offset) + 1;
    const script = parse(text);
    const [error] = script.errors ?? [];
    // A script inside an argument may be for another language, so only the file itself must be valid.
    if (error !== undefined && outer.depth === 0) {
      const fix = 'Check the quotes, brackets and backslashes on this line and those before it.';
      const place = { file: this.file, line: findLine(error.pos) };
      throw new InputError('not-importable', 'This is not valid shell syntax.', fix, place);
    }
    this.visit(script, { ...outer, text, findLine });
  }

  /** A script may choose a function by its name, so those that no command calls are read too. */
  readUncalledFunctions(): void {
    for (const [name, { state, context }] of this.functions) if (state === 'new') this.call(name, undefined, context);
  }

  private call(name: string, args: readonly Token[] | undefined, caller: Context): void {
    const definition = this.functions.get(name);
    if (definition === undefined || definition.state === 'running') return;
    const { variables, branches, depth } = caller;
    const isPositional = ([key]: [string, unknown]): boolean => /^(\d+|@)$/.test(key);
    const outer = [...variables].filter(isPositional);
    const clearPositional = (): void => {
      for (const [key] of [...variables].filter(isPositional)) variables.delete(key);
    };
    clearPositional();
    for (const [index, { text, line }] of args?.entries() ?? [])
      variables.set(String(index + 1), { items: [text], line, isExported: false });
    if (args) variables.set('@', { items: args.map(({ text }) => text), line: 1, isExported: false });
    definition.state = 'running';
    this.visit(definition.body, { ...definition.context, variables, branches, depth });
    definition.state = 'called';
    clearPositional();
    for (const [key, variable] of outer) variables.set(key, variable);
  }

  private refuse(message: string, { pos }: SyntaxNode, { findLine }: Context): never {
    throw new InputError('past-limit', message, 'Import only its install commands.', {
      file: this.file,
      line: findLine(pos),
    });
  }

  private visitBranches(nodes: readonly (SyntaxNode | undefined)[], context: Context): void {
    const results = nodes.map((node) => {
      const variables = new Map(context.variables);
      if (node) this.visit(node, { ...context, variables, branches: [...context.branches, node] });
      return new Map([...variables].filter(([name, variable]) => context.variables.get(name) !== variable));
    });
    for (const changes of results) forgetChanges(context.variables, changes);
  }

  private visit(node: SyntaxNode, outer: Context, upstream?: ShellCommand): ShellCommand | undefined {
    const context = { ...outer, depth: outer.depth + 1 };
    // Each command and each branch copies the variables, so they count as work.
    this.steps += 10 + context.variables.size;
    if (context.depth > 4 * MAX_DEPTH || this.steps > MAX_STEPS)
      this.refuse('This script nests too deeply, or has too many commands and variables to follow.', node, context);
    switch (node.type) {
      case 'Command':
        return this.visitCommand(node, context, upstream);
      case 'Pipeline':
        return node.commands.reduce<ShellCommand | undefined>(
          (last, next) => this.visit(next, context, last),
          undefined,
        );
      case 'Function':
        this.functions.set(node.name.value, { body: node.body, context, state: 'new' });
        break;
      case 'If':
        this.visit(node.clause, context);
        this.visitBranches([node.then, ...node.elif, node.else], context);
        break;
      case 'Case':
        this.visitBranches(
          node.items.map(({ body }) => body),
          context,
        );
        break;
      case 'AndOr': {
        const [first, ...others] = node.commands;
        const isTest = first?.type === 'TestCommand' || /^(\[|test) /.test(context.text.slice(node.pos, node.pos + 5));
        if (first) this.visit(first, context);
        for (const [index, other] of others.entries())
          if (isTest || node.operators[index] === '||') this.visitBranches([other], context);
          else this.visit(other, context);
        break;
      }
      case 'For':
        for (const item of node.wordlist?.flatMap((word) => expandFields(word, context.variables)) ?? [
          markUnknown('$@'),
        ]) {
          context.variables.set(node.name.value, {
            items: [item],
            line: context.findLine(node.pos),
            isExported: false,
          });
          this.visit(node.body, context);
        }
        break;
      case 'Redirected': {
        const start = this.commands.length;
        this.visit(node.command, context);
        // The commands of a group write to its file one after the other.
        for (const [index, command] of this.commands.slice(start).entries())
          for (const output of this.listOutputs(node.redirects, context))
            command.outputs.push({ ...output, isAppend: output.isAppend || index > 0 });
        break;
      }
      case 'Word':
        break;
      default:
        forEachChild(node, (child) => this.visit(child, context));
    }
    return undefined;
  }

  private expandAssignment({ name, value, append }: Assignment, { variables }: Context): string[] {
    const earlier = append ? (variables.get(name)?.items ?? []) : [];
    const items =
      value.type === 'ArrayValue'
        ? [...earlier, ...value.elements.flatMap((word) => expandFields(word, variables))]
        : [earlier.join(' ') + expandText(value, variables)];
    checkLength(items.join(' '), this.file);
    this.steps += items.join(' ').length / 100;
    return items;
  }

  private assign(assignment: Assignment, context: Context, exports: boolean): void {
    const { variables, findLine } = context;
    const isExported = exports || variables.get(assignment.name)?.isExported === true;
    const items = this.expandAssignment(assignment, context);
    variables.set(assignment.name, { items, line: findLine(assignment.pos), isExported });
  }

  private declare({ name, args }: Command, context: Context): void {
    const exports = name?.value === 'export' || args.some(({ text }) => /^-\w*x/.test(text));
    for (const arg of args) {
      if (arg.type === 'Assignment') this.assign(arg, context, exports);
      else if (exports && /^\w+$/.test(arg.text)) {
        const unknown = { items: [markUnknown(`$${arg.text}`)], line: context.findLine(arg.pos) };
        context.variables.set(arg.text, { ...(context.variables.get(arg.text) ?? unknown), isExported: true });
      }
    }
  }

  private listOutputs(redirects: readonly Redirection[], { variables }: Context): ShellCommand['outputs'] {
    return redirects.flatMap((redirect) =>
      redirect.type === 'Redirect' && redirect.target && redirect.operator.startsWith('>') && !redirect.descriptor
        ? { path: expandText(redirect.target, variables), isAppend: redirect.operator === '>>' }
        : [],
    );
  }

  private findInput(redirects: readonly Redirection[], { variables, findLine }: Context): Token | undefined {
    const redirect = redirects.findLast(({ type }) => type !== 'Redirect');
    if (redirect?.type === 'HereString' && redirect.target)
      return { text: `${expandText(redirect.target, variables)}\n`, line: findLine(redirect.pos) };
    if (redirect?.type !== 'HereDoc') return undefined;
    const { body, operator } = redirect;
    const text = expandText({ value: body.text, parts: body.parts }, variables);
    return { text: operator === '<<-' ? text.replace(/^\t+/gm, '') : text, line: findLine(body.pos) };
  }

  private buildCommand(node: Command, context: Context, upstream: ShellCommand | undefined): ShellCommand {
    const { variables, findLine, host, branches } = context;
    const args = [node.name ?? [], node.args].flat().flatMap((word) => {
      const texts =
        word.type === 'Word' ? expandFields(word, variables) : [`${word.name}=${this.expandAssignment(word, context)}`];
      const tokens = texts.map((text) => ({ text, line: findLine(word.pos) }));
      const last = tokens.at(-1);
      if (last?.text.includes('=')) last.text += findThresholds(node.redirects, word.end);
      return tokens;
    });
    this.steps += args.length + args.reduce((sum, { text }) => sum + text.length, 0) / 100;
    if (args.length > MAX_ARGUMENTS)
      this.refuse(`This command has more than the limit of ${formatCount(MAX_ARGUMENTS)} arguments.`, node, context);
    const command: ShellCommand = {
      line: findLine(node.pos),
      source: context.text.slice(node.pos, node.end),
      args,
      environment: new Map(),
      withheld: new Map(),
      upstream,
      input: this.findInput(node.redirects, context),
      outputs: this.listOutputs(node.redirects, context),
      host,
      branches,
    };
    for (const [name, value] of upstream?.environment ?? [])
      command.withheld.set(name, { ...value, cause: 'it is set only for the command before the pipe' });
    for (const [name, { items, line, isExported }] of variables) {
      const value = { text: items.join(' '), line };
      if (isExported) command.environment.set(name, value);
      else command.withheld.set(name, { ...value, cause: 'it is not exported' });
    }
    for (const assignment of node.prefix.filter((part) => part.type === 'Assignment')) {
      const text = this.expandAssignment(assignment, context).join(' ');
      command.environment.set(assignment.name, { text, line: findLine(assignment.pos) });
    }
    for (const name of command.environment.keys()) command.withheld.delete(name);
    // Scripts write `$SUDO` before a command, for a variable that is empty or holds `sudo`.
    if (/^"?\$\{?sudo/i.test(node.name?.text ?? '') && isWhollyUnknown(args[0]?.text ?? '')) args.shift();
    unwrapCommand(command);
    return command;
  }

  private visitCommand(node: Command, context: Context, upstream: ShellCommand | undefined): ShellCommand | undefined {
    if (node.name === undefined) {
      for (const part of node.prefix) if (part.type === 'Assignment') this.assign(part, context, false);
      return undefined;
    }
    if (DECLARATIONS.test(node.name.value)) return void this.declare(node, context);
    const command = this.buildCommand(node, context, upstream);
    const program = getProgram(command);
    if (this.functions.has(program)) {
      this.call(program, command.args.slice(1), context);
      return command;
    }
    if (program === 'read' || program === 'unset') for (const { text } of command.args) context.variables.delete(text);
    const { script, host = context.host } = findInnerScript(command);
    if (script === undefined || isWhollyUnknown(script.text)) this.commands.push(command);
    else {
      const inherited = [...(program === 'ssh' ? [] : command.environment)];
      const variables: Variables = new Map(
        inherited.map(([name, { text, line }]) => [name, { items: [text], line, isExported: true }]),
      );
      const start = this.commands.length;
      checkLength(script.text, this.file);
      this.read(script, { ...context, host, variables: program === 'eval' ? context.variables : variables });
      // The first command inside gets what is piped to the shell, as in `curl … | ssh host sh`.
      const first = this.commands[start];
      if (first && script !== command.input) first.upstream ??= upstream;
      if (first && script !== command.input) first.input ??= command.input;
    }
    return command;
  }
}

/** Turns what people paste into a script, and keeps the number of each line. */
function toScript(text: string): string {
  if (SYSTEMD_UNIT.test(text))
    return text.replace(/^(?:.*\\\n)*.*/gm, (setting) => {
      if (setting.startsWith('ExecStart=')) return setting.replace(/^ExecStart=[-@+!]*/, '');
      return setting.replace(/[^\n]+/g, '');
    });
  // Instructions have a prompt before a command, and placeholders such as <token>, which a shell reads as redirections.
  return text.replace(/^\$ /gm, '').replace(/(?<=[\s="':/])<[A-Za-z][\w.-]{0,60}(?: [\w.-]{1,30}){0,4}>/g, markUnknown);
}

/** Lists the commands of a shell script, or the `ExecStart` of a systemd unit, in the order in which they would run. */
export function listCommands(file: string, text: string): ShellCommand[] {
  checkLength(text, file);
  const reader = new ScriptReader(file);
  reader.read({ text: toScript(text), line: 1 }, { variables: new Map(), branches: [], depth: 0 });
  reader.readUncalledFunctions();
  return reader.commands;
}

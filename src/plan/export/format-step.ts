import type { Command } from '../../model/command.ts';
import {
  type Action,
  type Condition,
  FOLDER_KUBECONFIG,
  isAfter,
  type NodeSettings,
  type Step,
} from '../../model/step.ts';
import { computeDigest } from '../../util/digest.ts';
import { formatWait, type GuardedStep, indent, isPlannedStep, LONG_LIMIT, type SetupStep } from './node-setup.ts';
import { formatNodeCommand, locate, quote, quoteAll, type ScriptContext } from './shell-words.ts';
import { listStepFiles } from './step-files.ts';

function refuseKind({ kind }: Action | Condition): never {
  throw new Error(`A first set-up has no ${kind}.`);
}

function formatInput(context: ScriptContext, input: string | undefined): string {
  return input === undefined ? '' : `printf %s ${quote(context, input)} | `;
}

/** Formats the commands that all succeed if the condition is met. The step's record stands in for those that have none. */
function formatCondition(context: ScriptContext, condition: Condition): string[] {
  const format = (...argv: string[]): string => formatNodeCommand(context, { argv });
  switch (condition.kind) {
    case 'succeeds': {
      const test = condition.prints === undefined ? 'quietly' : `prints ${quote(context, condition.prints)}`;
      return [`${formatInput(context, condition.input)}${test} ${formatNodeCommand(context, condition.command)}`];
    }
    case 'silent':
      return [`prints_nothing ${formatNodeCommand(context, condition.command)}`];
    case 'uploaded':
      return [`has_checksum ${quote(context, condition.to)} ${context.checksums.get(condition.file)}`];
    case 'installed':
    case 'kubeconfig-current':
    case 'nodes-updated':
      return [];
    case 'nodes-ready':
      return [`has_objects ${condition.count} True ${format(...condition.kubectl, 'get', 'nodes')}`];
    case 'pods-ready': {
      const { count, kubectl, namespace } = condition;
      return [`has_objects ${count} True ${format(...kubectl, 'get', 'pods', '--namespace', namespace)}`];
    }
    case 'workloads-ready': {
      const { kubectl, queries, manifests = [], expected } = condition;
      const check = (list: typeof queries, names: readonly string[]): string[] => [
        ': >"$home/workloads"',
        ...list.map((query) => `list_workloads ${format(...kubectl, 'get', ...query)}`),
        quoteAll(context, ['are_workloads_ready', ...names]),
      ];
      return [...check(queries, expected), ...(manifests.length > 0 ? check(manifests, []) : [])];
    }
    default:
      return refuseKind(condition);
  }
}

const joinTests = (tests: readonly string[]): string => tests.join(' &&\n    ');
const group = (tests: readonly string[]): string => (tests.length > 1 ? `{ ${joinTests(tests)}; }` : joinTests(tests));

function formatNodeSettings(context: ScriptContext, { kubectl, nodes }: NodeSettings): string[] {
  return nodes.flatMap(({ name, labels, taints, mayBeAbsent }) => {
    const format = (...args: string[]): string => formatNodeCommand(context, { argv: [...kubectl, ...args] });
    const guard = mayBeAbsent ? `prints_nothing ${format('get', 'node', name, '--ignore-not-found')} || ` : '';
    const changes = { label: Object.entries(labels).map((label) => label.join('=')), taint: taints };
    return Object.entries(changes).flatMap(([verb, items]) =>
      items.length === 0 ? [] : guard + format(verb, '--overwrite', 'node', name, ...items),
    );
  });
}

/**
 * A service that cannot join never finishes starting, and a pod on a dead node is never deleted. A service must not
 * inherit the lock either.
 */
function limitTime({ phase }: Step, line: string): string {
  return phase === 'start' || phase === 'proof' ? `timeout "$step_limit" ${line} 9>&-` : line;
}

/** Each line is one command, or ends in one, so that `set -e` stops the script when it fails. */
function formatAction(context: ScriptContext, step: Step, action: Action): string[] {
  const format = (command: Command): string => formatNodeCommand(context, command);
  const limit = (line: string): string => limitTime(step, line);
  switch (action.kind) {
    case 'run':
      return [limit(format(action.command)) + (action.stdinFile ? ` <${locate(context, action.stdinFile)}` : '')];
    case 'script':
      return [limit(`sh ${locate(context, action.file)} ${quoteAll(context, action.args ?? [])}`.trimEnd())];
    case 'submit':
      return [`submit ${format(action.command)}`];
    case 'pipe':
      return [`${format(action.from)} >"$home/piped"`, `${format(action.to)} <"$home/piped"`];
    case 'install':
      return context.placed.has(action.to)
        ? []
        : [`install -D -m ${action.mode.toString(8)} ${locate(context, action.file)} ${quote(context, action.to)}`];
    case 'upload': {
      const target = `${quote(context, action.to)} ${action.mode.toString(8)}`;
      return [`install_artifact ${locate(context, action.file)} ${context.checksums.get(action.file)} ${target}`];
    }
    case 'back-up': {
      const copy = quote(context, `${context.home}/replaced${action.path}`);
      return [`[ -e ${copy} ] || install -D -m 600 ${quote(context, action.path)} ${copy}`];
    }
    case 'remove-files':
      return [quoteAll(context, ['rm', '-f', ...action.paths]), ...action.afterwards.map(format)];
    case 'run-unless-found':
      return [`found=$(${format(action.test)})`, `[ -n "$found" ] || ${format(action.command)}`];
    case 'update-nodes':
      return formatNodeSettings(context, action);
    case 'kubeconfig':
      return [`${format(action.from)} >${locate(context, FOLDER_KUBECONFIG)}`];
    default:
      return refuseKind(action);
  }
}

function formatActions(context: ScriptContext, step: Step): string[] {
  const { installs, prepare = [], actions } = step;
  const lines = [...prepare, ...actions].flatMap((action) => {
    const skipIf = action.unless === undefined ? [] : formatCondition(context, action.unless);
    return formatAction(context, step, action).map((line) =>
      skipIf.length > 0 ? `${group(skipIf)} || ${line}` : line,
    );
  });
  if (installs?.kind === 'chart') {
    // Helm refuses a release whose last revision was interrupted.
    const selector = `owner=helm,name=${installs.name},status in (pending-install,pending-upgrade)`;
    const argv = ['kubectl', '--kubeconfig', FOLDER_KUBECONFIG, 'delete', 'secret', '--selector', selector];
    const recover = formatNodeCommand(context, { argv: [...argv, '--namespace', installs.namespace] });
    // A chart's notes may have a password, and the output of a first boot is often on a console.
    return [recover, ...lines].map((line) => `quietly ${line} || give_up 'The chart was not installed.'`);
  }
  const isJoin = step.id === 'start' && context.isJoining;
  return isJoin ? [`until ${joinTests(lines)}; do prepare_next_try; done`] : lines;
}

function formatResultCheck(context: ScriptContext, step: Step): string[] {
  const tests = (step.result ?? step.conditions).flatMap((condition) => formatCondition(context, condition));
  const reboot = step.reboot === 'always' ? ['reboot_once'] : [];
  if (tests.length === 0) return reboot;
  // What a joined node waits for is the first server's work.
  if (step.waitsForResult)
    return formatWait(joinTests(tests), context.isJoining && isAfter(step, 'endpoint') ? LONG_LIMIT : undefined);
  return [
    ...(step.reboot === 'if-needed' ? [`${group(tests)} || reboot_once`] : reboot),
    `${group(tests)} || give_up 'The commands reported success, but did not have their effect.'`,
  ];
}

/** Lists the tests that all succeed if the step can be skipped. A step without any always runs. */
function listSkipTests(context: ScriptContext, step: Step): string[] {
  // A later run leaves alone what the cluster's owner has changed since.
  if (step.installs !== undefined) return ['is_recorded'];
  if (step.conditions.some(({ kind }) => kind === 'kubeconfig-current')) return [];
  const tests = step.conditions.map((condition) => formatCondition(context, condition));
  // A file is in place from the start, so it cannot show whether the step's other actions have run.
  const hasUntested = tests.some(({ length }) => length === 0);
  const needsRecord = hasUntested || (step.inputs !== undefined && step.ifInputsChanged === undefined);
  return [...(needsRecord ? ['is_recorded'] : []), ...tests.flat()];
}

/** These run even if the step is skipped, because a newer export may have put the placeholders back. */
function formatLookups(context: ScriptContext, { actions }: Step): string[] {
  return actions.flatMap((action) => {
    if (action.kind !== 'install') return [];
    const file = context.placed.has(action.to) ? quote(context, action.to) : locate(context, action.file);
    return Object.entries(action.secrets ?? {}).flatMap(([placeholder, secret]) =>
      secret.from === 'node'
        ? `fill_from_command ${file} ${quote(context, placeholder)} ${formatNodeCommand(context, secret.command)}`
        : [],
    );
  });
}

function formatPlannedStep(context: ScriptContext, step: GuardedStep): string[] {
  const { waitsFor, onlyIf, evidence = [], cleanUp = [] } = step;
  const work = [
    ...(waitsFor === undefined ? [] : formatWait(joinTests(formatCondition(context, waitsFor)))),
    ...formatActions(context, step),
    ...formatResultCheck(context, step),
  ];
  const tests = listSkipTests(context, step);
  const isNeeded = [...(onlyIf === undefined ? [] : [onlyIf]), ...(tests.length === 0 ? [] : [`! ${group(tests)}`])];
  // A service's log comes first among the evidence, and the cluster's events last.
  const command = evidence.at(isAfter(step, 'start') ? -1 : 0);
  const hint = command && formatNodeCommand({ ...context, isPool: false }, command);
  return [
    ...(hint === undefined ? [] : [`hint=${quote(context, hint)}`]),
    ...(step.installs && listStepFiles(step).some(({ path }) => context.privatePaths.has(path))
      ? ['is_private=yes']
      : []),
    ...formatLookups(context, step),
    ...(isNeeded.length === 0 || work.length === 0
      ? work
      : [`if ${isNeeded.join(' && ')}; then`, ...indent(work), 'fi']),
    ...cleanUp.map((command) => limitTime(step, formatNodeCommand(context, command))),
  ];
}

/** Formats a step as `apply` runs it: skipped if its state is reached, and verified afterwards. */
export function formatStep(context: ScriptContext, step: SetupStep): string[] {
  const lines = isPlannedStep(step) ? formatPlannedStep(context, step) : step.lines;
  if (lines.length === 0) return [];
  const inputs = isPlannedStep(step)
    ? [step.extraInput, ...listStepFiles(step).map(({ path }) => context.checksums.get(path))]
    : [];
  const actions = isPlannedStep(step) ? step.actions.flatMap((action) => formatAction(context, step, action)) : lines;
  const digest = computeDigest(JSON.stringify([actions, inputs])).slice(0, 12);
  const name = /^[\w.-]{1,40}$/.test(step.id) ? step.id : computeDigest(step.id).slice(0, 12);
  return [`begin_step ${name} ${digest} ${quote(context, step.title)}`, ...lines, 'end_step'];
}

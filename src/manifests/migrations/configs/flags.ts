import { type Component, removedFlag } from '../../../catalog/flags.ts';
import type { Argument } from './arguments.ts';
import type { Scope } from './scope.ts';
import { dropsApi, dropsGate, pluginVerdict, type Verdict } from './switches.ts';

/** The flags whose value is a list of switches, joined by commas. */
const SWITCH_LISTS = new Map<string, Verdict>([
  ['feature-gates', dropsGate],
  ['runtime-config', dropsApi],
  ['admission-control', pluginVerdict(true)],
  ['enable-admission-plugins', pluginVerdict(true)],
  ['disable-admission-plugins', pluginVerdict(false)],
]);

function pruneList(scope: Scope, argument: Argument, drops: Verdict): void {
  const entries = argument.value?.split(',') ?? [];
  const kept = entries.filter((entry) => {
    const [name = '', value] = entry.split('=').map((part) => part.trim());
    return !drops(scope, argument.at, name, value);
  });
  if (kept.length === entries.length) return;
  if (kept.join('').trim() === '') argument.remove();
  else argument.setValue(kept.join(',').trim());
}

function retire(scope: Scope, component: Component, argument: Argument, all: readonly Argument[]): void {
  const { at, name, value = 'true' } = argument;
  const flag = removedFlag(component, name);
  if (flag === undefined || flag.goneIn > scope.to) return;
  const { goneIn, successor, idleValue } = flag;
  const subject = `${component}'s --${name}`;
  if (successor !== undefined && !all.some((other) => other.name === successor.name)) {
    if (!scope.needs(successor.since, at, `Renaming ${subject}`)) return;
    scope.changed('flag-renamed', at, `Renamed ${subject}, which is gone from 1.${goneIn}, to --${successor.name}.`);
    argument.rename(successor.name);
  } else if (scope.needs(goneIn, at, `Dropping ${subject}`)) {
    const loss = { effect: 'What it set no longer applies.', fix: 'Check that nothing relies on the old setting.' };
    const isIdle = value === idleValue || successor !== undefined;
    scope.dropped('flag-removed', at, `Dropped ${subject}, which is gone from 1.${goneIn}.`, isIdle ? undefined : loss);
    argument.remove();
  }
}

/** Takes out of a component's arguments the flags, gates, plugins and APIs that the target refuses. */
export function upgradeFlags(scope: Scope, component: Component, all: readonly Argument[]): void {
  // Last first, because removing a list item moves the later ones.
  for (const argument of all.toReversed()) {
    const drops = SWITCH_LISTS.get(argument.name);
    if (drops === undefined) retire(scope, component, argument, all);
    else pruneList(scope, argument, drops);
  }
}

import { type Component, removedFlag } from '../../../catalog/flags.ts';
import type { Argument } from './arguments.ts';
import type { Scope } from './scope.ts';
import { dropsApi, dropsGate, pluginVerdict, type Verdict } from './switches.ts';

/** The flags whose value is a comma-separated list of feature gates, APIs or admission plugins. */
const SWITCH_LISTS = new Map<string, Verdict>([
  ['feature-gates', dropsGate],
  ['runtime-config', dropsApi],
  ['admission-control', pluginVerdict(true)],
  ['enable-admission-plugins', pluginVerdict(true)],
  ['disable-admission-plugins', pluginVerdict(false)],
]);

function pruneList(context: Scope, argument: Argument, shouldDrop: Verdict): void {
  const entries = argument.value?.split(',') ?? [];
  const kept = entries.filter((entry) => {
    const [name = '', value] = entry.split('=').map((part) => part.trim());
    return !shouldDrop(context, argument.at, name, value);
  });
  if (kept.length === entries.length) return;
  if (kept.join('').trim() === '') argument.remove();
  else argument.setValue(kept.join(',').trim());
}

function upgradeRemovedFlag(context: Scope, component: Component, argument: Argument, all: readonly Argument[]): void {
  const { at, name, value = 'true' } = argument;
  const flag = removedFlag(component, name);
  if (flag === undefined || flag.goneIn > context.to) return;
  const { goneIn, successor, idleValue } = flag;
  const subject = `${component}'s --${name}`;
  if (successor !== undefined && !all.some((other) => other.name === successor.name)) {
    if (!context.needs(successor.since, at, `Renaming ${subject}`)) return;
    context.changed('flag-renamed', at, `Renamed ${subject}, which is gone from 1.${goneIn}, to --${successor.name}.`);
    argument.rename(successor.name);
  } else if (context.needs(goneIn, at, `Dropping ${subject}`)) {
    const loss = { effect: 'Its setting no longer applies.', fix: 'Check that nothing relies on the old setting.' };
    const isHarmless = value === idleValue || successor !== undefined;
    context.dropped(
      'flag-removed',
      at,
      `Dropped ${subject}, which is gone from 1.${goneIn}.`,
      isHarmless ? undefined : loss,
    );
    argument.remove();
  }
}

/** Removes the flags, feature gates, plugins and APIs that the target rejects from a component's arguments. */
export function upgradeFlags(context: Scope, component: Component, all: readonly Argument[]): void {
  // The order is reversed, because removing a list item moves the later ones.
  for (const argument of all.toReversed()) {
    const shouldDrop = SWITCH_LISTS.get(argument.name);
    if (shouldDrop === undefined) upgradeRemovedFlag(context, component, argument, all);
    else pruneList(context, argument, shouldDrop);
  }
}

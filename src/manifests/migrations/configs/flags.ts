import { type Component, findRemovedFlag } from '../../../catalog/flags.ts';
import type { Argument } from './arguments.ts';
import type { ConfigContext } from './config-context.ts';
import { createPluginRule, type DropRule, dropsApi, dropsGate } from './drop-rules.ts';

/** The flags whose value is a comma-separated list of feature gates, APIs or admission plugins. */
const SWITCH_LISTS = new Map<string, DropRule>([
  ['feature-gates', dropsGate],
  ['runtime-config', dropsApi],
  ['admission-control', createPluginRule(true)],
  ['enable-admission-plugins', createPluginRule(true)],
  ['disable-admission-plugins', createPluginRule(false)],
]);

function pruneList(context: ConfigContext, argument: Argument, shouldDrop: DropRule): void {
  const entries = argument.value?.split(',') ?? [];
  const kept = entries.filter((entry) => {
    const [name = '', value] = entry.split('=').map((part) => part.trim());
    return !shouldDrop(context, argument.at, name, value);
  });
  if (kept.length === entries.length) return;
  if (kept.join('').trim() === '') argument.remove();
  else argument.setValue(kept.join(',').trim());
}

function upgradeRemovedFlag(
  context: ConfigContext,
  component: Component,
  argument: Argument,
  all: readonly Argument[],
): void {
  const { at, name, value = 'true' } = argument;
  const flag = findRemovedFlag(component, name);
  if (flag === undefined || flag.removedIn > context.to) return;
  const { removedIn, successor, noOpValue } = flag;
  const subject = `${component}'s --${name}`;
  if (successor !== undefined && !all.some((other) => other.name === successor.name)) {
    if (!context.checkDue(successor.since, at, `Renaming ${subject}`)) return;
    context.reportChange(
      'flag-renamed',
      at,
      `Renamed ${subject}, which is gone from 1.${removedIn}, to --${successor.name}.`,
    );
    argument.rename(successor.name);
  } else if (context.checkDue(removedIn, at, `Dropping ${subject}`)) {
    const loss = { effect: 'Its setting no longer applies.', fix: 'Check that nothing relies on the old setting.' };
    const isHarmless = value === noOpValue || successor !== undefined;
    context.reportDropped(
      'flag-removed',
      at,
      `Dropped ${subject}, which is gone from 1.${removedIn}.`,
      isHarmless ? undefined : loss,
    );
    argument.remove();
  }
}

/** Removes the flags, feature gates, plugins and APIs that the target rejects from a component's arguments. */
export function upgradeFlags(context: ConfigContext, component: Component, all: readonly Argument[]): void {
  // The order is reversed, because removing a list item moves the later ones.
  for (const argument of all.toReversed()) {
    const shouldDrop = SWITCH_LISTS.get(argument.name);
    if (shouldDrop === undefined) upgradeRemovedFlag(context, component, argument, all);
    else pruneList(context, argument, shouldDrop);
  }
}

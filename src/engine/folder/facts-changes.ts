import type { Facts } from '../../model/facts.ts';
import { isMap } from '../../model/spec.ts';

/** These change by the minute, with the user who looks, or with the cluster itself; the lock holds what was decided from them. */
const FLEETING =
  /^(assumedFrom|unknown|diskFreeMiB|identity\.productUuid|network\.(addresses|listening|routes)|dns|clusters|leftovers|missing(Modules|Programs)|kubeContext|tools|proxy|modules\.(?!br_netfilter)|cniPlugins|containerd)/;

export interface FactChange {
  path: string;
  before: unknown;
  now: unknown;
}

function leaves(value: unknown, path: string): [string, unknown][] {
  if (!isMap(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => leaves(item, path === '' ? key : `${path}.${key}`));
}

function lasting({ engines, ...facts }: Facts): Map<string, unknown> {
  const byName = Object.fromEntries((engines ?? []).map(({ name, ...engine }) => [name, engine]));
  return new Map(leaves({ ...facts, ...byName }, '').filter(([path]) => !FLEETING.test(path)));
}

/** What has changed on a host, of the facts that last. */
export function factChanges(stored: Facts, live: Facts): FactChange[] {
  const [before, now] = [lasting(stored), lasting(live)];
  return [...new Set([...before.keys(), ...now.keys()])]
    .map((path) => ({ path, before: before.get(path) ?? null, now: now.get(path) ?? null }))
    .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.now));
}

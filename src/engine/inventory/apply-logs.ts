import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_DIR } from '../../model/step.ts';
import { isSameRelease, type ReleaseRef } from './helm-releases.ts';
import { hasIntentions, type Inventory } from './inventory.ts';
import type { ObjectRef } from './objects.ts';

/** When a step of an earlier `apply` ran, in milliseconds. */
export interface Period {
  start: number;
  end: number;
}

/** What the folder's logs say that it created. The cluster must agree on the time before any of it counts. */
export interface Creations {
  /** kubectl prints `kind.group/name`, in lower case and without the namespace. */
  objects: ({ type: string; name: string } & Period)[];
  releases: (ReleaseRef & Period)[];
}

/** The API server rounds its times down to the second, and its clock is not the workstation's. */
const TOLERANCE_MS = 2000;
/** Bounds a log's last step, whose end is the file's time, and copying a folder moves that. */
const LONGEST_STEP_MS = 10 * 60_000;
const HELM_UPGRADE = /^\$ (?:env \S+ )?helm (?:.* )?upgrade --install (\S+) .*--namespace (\S+)/;

export function isWithin(time: string | undefined, { start, end }: Period): boolean {
  const at = Date.parse(time ?? '');
  return at >= start - TOLERANCE_MS && at <= end + TOLERANCE_MS;
}

export function formatLoggedType({ group, kind }: Pick<ObjectRef, 'group' | 'kind'>): string {
  return [kind.toLowerCase(), group].filter(Boolean).join('.');
}

function readCommand(output: string, period: Period, found: Creations): void {
  const results = [...output.matchAll(/^([a-z][\w.-]*)\/(\S+) (created|configured|unchanged)$/gm)];
  // Of two objects with one name in different namespaces, the log does not say which was the new one.
  const changed = new Set(
    results.filter(([, , , verb]) => verb !== 'created').map(([, type, name]) => `${type}/${name}`),
  );
  for (const [, type = '', name = ''] of results)
    if (!changed.has(`${type}/${name}`)) found.objects.push({ type, name, ...period });
  const [, name, namespace] = HELM_UPGRADE.exec(output) ?? [];
  if (name && namespace && output.includes(`Release "${name}" does not exist`))
    found.releases.push({ name, namespace, ...period });
}

/** Each command in the folder's logs, with what it printed and the period of its step. */
function readCommands(folder: string): ({ output: string; isLast: boolean } & Period)[] {
  const local = join(folder, LOCAL_DIR);
  const logs = existsSync(local) ? readdirSync(local).filter((one) => /^apply-.*\.log$/.test(one)) : [];
  return logs.flatMap((name) => {
    const file = join(local, name);
    // A step that runs on a node has that node's name before each line.
    const steps = readFileSync(file, 'utf8')
      .replace(/^[a-z\d][a-z\d.-]*: /gm, '')
      .split(/^== (?=\d{4}-)/m)
      .map((text) => ({ text, start: Date.parse(text.split(' ', 1)[0] ?? '') }));
    return steps.flatMap(({ text, start }, index) => {
      const end = steps[index + 1]?.start ?? Math.min(statSync(file).mtimeMs, start + LONGEST_STEP_MS);
      const outputs = text.split(/^(?=\$ )/m).slice(1);
      return outputs.map((output) => ({ output, start, end, isLast: index === steps.length - 1 }));
    });
  });
}

function readAll(folder: string): Creations {
  const found: Creations = { objects: [], releases: [] };
  for (const { output, start, end } of readCommands(folder)) readCommand(output, { start, end }, found);
  return found;
}

/** When this folder ran helm on which release. The log of a run that was killed does not show when its helm ended. */
export function readHelmRuns(folder: string): (ReleaseRef & Period)[] {
  return readCommands(folder).flatMap(({ output, start, end, isLast }) => {
    const [, name, namespace] = HELM_UPGRADE.exec(output) ?? [];
    const wasKilled = isLast && !/^(STATUS|Error|Failed): /m.test(output);
    return name && namespace ? { name, namespace, start, end: wasKilled ? start + LONGEST_STEP_MS : end } : [];
  });
}

/**
 * The logs speak for what the inventory does not: all of it where there is none, as after release 0.1.0, and otherwise
 * the entries of a run that was cut off.
 */
export function readCreations(folder: string, inventory: Inventory | undefined): Creations {
  if (inventory === undefined) return readAll(folder);
  const { objects, releases } = hasIntentions(inventory) ? readAll(folder) : { objects: [], releases: [] };
  return {
    objects: objects.filter(({ type, name }) =>
      inventory.objects.some((entry) => !entry.uid && entry.name === name && formatLoggedType(entry) === type),
    ),
    releases: releases.filter((one) =>
      inventory.releases.some((entry) => !entry.firstDeployed && isSameRelease(entry, one)),
    ),
  };
}

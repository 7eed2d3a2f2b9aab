import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { isSameRelease, type ReleaseRef } from './helm-releases.ts';
import { hasPendingEntries, type Inventory } from './inventory.ts';
import type { ObjectRef } from './objects.ts';

/** When a step of an earlier `apply` ran, in milliseconds since the epoch. */
export interface TimeRange {
  start: number;
  end: number;
}

/** What the folder's logs report as created. An entry counts only if its creation time in the cluster matches. */
export interface LoggedCreations {
  /** kubectl prints `kind.group/name`, in lower case and without the namespace. */
  objects: ({ type: string; name: string } & TimeRange)[];
  releases: (ReleaseRef & TimeRange)[];
}

/** The API server rounds its times down to the second, and its clock may differ from the workstation's. */
const TOLERANCE_MS = 2000;
/** Caps a log's last step. Its end is taken from the file's modification time, which copying the folder changes. */
const LONGEST_STEP_MS = 10 * 60_000;
const HELM_UPGRADE = /^\$ (?:env \S+ )?helm (?:.* )?upgrade --install (\S+) .*--namespace (\S+)/;

export function isWithinTimeRange(time: string | undefined, { start, end }: TimeRange): boolean {
  const timestamp = Date.parse(time ?? '');
  return timestamp >= start - TOLERANCE_MS && timestamp <= end + TOLERANCE_MS;
}

export function formatLoggedType({ group, kind }: Pick<ObjectRef, 'group' | 'kind'>): string {
  return [kind.toLowerCase(), group].filter(Boolean).join('.');
}

function collectCreations(output: string, timeRange: TimeRange, creations: LoggedCreations): void {
  const results = [...output.matchAll(/^([a-z][\w.-]*)\/(\S+) (created|configured|unchanged)$/gm)];
  // If two objects in different namespaces share a name, the log does not say which one was created.
  const changed = new Set(
    results.filter(([, , , verb]) => verb !== 'created').map(([, type, name]) => `${type}/${name}`),
  );
  for (const [, type = '', name = ''] of results)
    if (!changed.has(`${type}/${name}`)) creations.objects.push({ type, name, ...timeRange });
  const [, name, namespace] = HELM_UPGRADE.exec(output) ?? [];
  if (name && namespace && output.includes(`Release "${name}" does not exist`))
    creations.releases.push({ name, namespace, ...timeRange });
}

/** Reads each command in the folder's logs, with its output and the time range of its step. */
function readCommands(folder: string): ({ output: string; isLast: boolean } & TimeRange)[] {
  const localDir = join(folder, LOCAL_DIR);
  const logs = existsSync(localDir) ? readdirSync(localDir).filter((fileName) => /^apply-.*\.log$/.test(fileName)) : [];
  return logs.flatMap((name) => {
    const file = join(localDir, name);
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

function readAllCreations(folder: string): LoggedCreations {
  const creations: LoggedCreations = { objects: [], releases: [] };
  for (const { output, start, end } of readCommands(folder)) collectCreations(output, { start, end }, creations);
  return creations;
}

/** Lists when this folder ran helm, and on which release. The log of a killed run does not show when helm ended. */
export function readHelmRuns(folder: string): (ReleaseRef & TimeRange)[] {
  return readCommands(folder).flatMap(({ output, start, end, isLast }) => {
    const [, name, namespace] = HELM_UPGRADE.exec(output) ?? [];
    const wasKilled = isLast && !/^(STATUS|Error|Failed): /m.test(output);
    return name && namespace ? { name, namespace, start, end: wasKilled ? start + LONGEST_STEP_MS : end } : [];
  });
}

/**
 * Reads from the logs what the inventory does not record: everything if there is no inventory, as after kubeusher
 * 0.1.0, and otherwise only the pending entries of an interrupted run.
 */
export function readLoggedCreations(folder: string, inventory: Inventory | undefined): LoggedCreations {
  if (inventory === undefined) return readAllCreations(folder);
  const { objects, releases } = hasPendingEntries(inventory) ? readAllCreations(folder) : { objects: [], releases: [] };
  return {
    objects: objects.filter(({ type, name }) =>
      inventory.objects.some((entry) => !entry.uid && entry.name === name && formatLoggedType(entry) === type),
    ),
    releases: releases.filter((release) =>
      inventory.releases.some((entry) => !entry.firstDeployed && isSameRelease(entry, release)),
    ),
  };
}

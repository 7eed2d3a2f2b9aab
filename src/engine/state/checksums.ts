import { NODE_DIR, type Step } from '../../model/step.ts';
import type { ClusterContext, StepContext } from '../context.ts';
import { digestOf } from './digest.ts';

/** In the format of sha256sum. It is not in the record, since anybody could test guesses at a password against it. */
export const CHECKSUMS = `${NODE_DIR}/written.sha256`;

/** For each path on a node, the checksums of all that `apply` has written there. */
export type Checksums = Map<string, Set<string>>;

export async function readChecksums({ host }: ClusterContext): Promise<Checksums> {
  const checksums: Checksums = new Map();
  const text = (await host.read(CHECKSUMS, { root: true })) ?? '';
  for (const [, sum = '', path = ''] of text.matchAll(/^(\w{64}) {2}(.+)$/gm))
    checksums.set(path, (checksums.get(path) ?? new Set<string>()).add(sum));
  return checksums;
}

/** Does nothing on a machine without a record, from which `destroy` would not remove the file. */
export async function updateChecksums(
  attempt: ClusterContext,
  { node }: Pick<Step, 'node'>,
  change: (all: Checksums) => void,
): Promise<void> {
  if (node === null || attempt.sites.get(node)?.record === undefined) return;
  const checksums = await readChecksums(attempt);
  change(checksums);
  const lines = [...checksums].flatMap(([path, sums]) => [...sums].map((sum) => `${sum}  ${path}\n`));
  await attempt.host.write(CHECKSUMS, lines.sort().join(''), { mode: 0o600, root: true });
}

/** Called before the file is written, so that a run that is cut off in between knows both versions. */
export function noteChecksum(
  attempt: ClusterContext,
  step: Pick<Step, 'node'>,
  path: string,
  text: string,
): Promise<void> {
  return updateChecksums(attempt, step, (all) =>
    all.set(path, (all.get(path) ?? new Set<string>()).add(digestOf(text))),
  );
}

export function isAsWritten(checksums: Checksums, path: string, text: string): boolean {
  return checksums.get(path)?.has(digestOf(text)) === true;
}

/** Runs the step's scripts, and notes what they wrote. A file that had been edited before may still hold that edit. */
export async function noteScriptWrites(attempt: StepContext, step: Step, run: () => Promise<void>): Promise<void> {
  const { writes = [], node } = step;
  if (writes.length === 0) return run();
  const readAll = (paths: readonly string[]): Promise<(string | null)[]> =>
    Promise.all(paths.map((path) => attempt.host.read(path, { root: true })));
  const [checksums, before] = [await readChecksums(attempt), await readAll(writes)];
  const hasStarted = attempt.sites.get(node ?? '')?.record?.hasStarted;
  const unedited = writes.filter((path, index) => {
    const text = before[index] ?? null;
    return text === null || isAsWritten(checksums, path, text) || !(hasStarted || checksums.has(path));
  });
  await run();
  for (const [index, text] of (await readAll(unedited)).entries())
    if (text !== null) await noteChecksum(attempt, step, unedited[index] ?? '', text);
}

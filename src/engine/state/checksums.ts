import { NODE_DIR, type Step } from '../../model/step.ts';
import type { ClusterContext, StepContext } from '../context.ts';
import { digestOf } from './digest.ts';

/**
 * The checksums of the files that `apply` wrote, in the format of sha256sum. They are kept out of the world-readable
 * record, because anybody could test guessed passwords against them.
 */
export const CHECKSUMS = `${NODE_DIR}/written.sha256`;

/** For each path on a node, the checksums of every version that `apply` has written there. */
export type Checksums = Map<string, Set<string>>;

export async function readChecksums({ host }: ClusterContext): Promise<Checksums> {
  const checksums: Checksums = new Map();
  const text = (await host.read(CHECKSUMS, { root: true })) ?? '';
  for (const [, sum = '', path = ''] of text.matchAll(/^(\w{64}) {2}(.+)$/gm))
    checksums.set(path, (checksums.get(path) ?? new Set<string>()).add(sum));
  return checksums;
}

/** Does nothing on a host without a record, because `destroy` would not remove the checksum file from it. */
export async function updateChecksums(
  context: ClusterContext,
  { node }: Pick<Step, 'node'>,
  change: (all: Checksums) => void,
): Promise<void> {
  if (node === null || context.sites.get(node)?.record === undefined) return;
  const checksums = await readChecksums(context);
  change(checksums);
  const lines = [...checksums].flatMap(([path, sums]) => [...sums].map((sum) => `${sum}  ${path}\n`));
  await context.host.write(CHECKSUMS, lines.sort().join(''), { mode: 0o600, root: true });
}

/** Call this before writing the file, so that both versions are recognised if the run is interrupted in between. */
export function noteChecksum(
  context: ClusterContext,
  step: Pick<Step, 'node'>,
  path: string,
  text: string,
): Promise<void> {
  return updateChecksums(context, step, (all) =>
    all.set(path, (all.get(path) ?? new Set<string>()).add(digestOf(text))),
  );
}

export function isAsWritten(checksums: Checksums, path: string, text: string): boolean {
  return checksums.get(path)?.has(digestOf(text)) === true;
}

/**
 * Runs the step's scripts, and records the checksums of the files that they wrote. A file that the user had edited
 * before is left out, because it may still contain that edit.
 */
export async function noteScriptWrites(
  context: StepContext,
  step: Step,
  runScripts: () => Promise<void>,
): Promise<void> {
  const { writes = [], node } = step;
  if (writes.length === 0) return runScripts();
  const readAll = (paths: readonly string[]): Promise<(string | null)[]> =>
    Promise.all(paths.map((path) => context.host.read(path, { root: true })));
  const [checksums, before] = [await readChecksums(context), await readAll(writes)];
  const hasStarted = context.sites.get(node ?? '')?.record?.hasStarted;
  const unedited = writes.filter((path, index) => {
    const text = before[index] ?? null;
    return text === null || isAsWritten(checksums, path, text) || !(hasStarted || checksums.has(path));
  });
  await runScripts();
  for (const [index, text] of (await readAll(unedited)).entries())
    if (text !== null) await noteChecksum(context, step, unedited[index] ?? '', text);
}

import { NODE_DIR, type Step } from '../../model/step.ts';
import { computeDigest } from '../../util/digest.ts';
import type { ClusterContext, StepContext } from '../context.ts';

/**
 * The checksums of the files that `apply` wrote, in the format of sha256sum. They are kept out of the world-readable
 * record, because anybody could test guessed passwords against them.
 */
export const CHECKSUMS_FILE = `${NODE_DIR}/written.sha256`;

/** For each path on a node, the checksums of every version that `apply` has written there. */
export type Checksums = Map<string, Set<string>>;

export async function readChecksums({ host }: ClusterContext): Promise<Checksums> {
  const checksums: Checksums = new Map();
  const text = (await host.read(CHECKSUMS_FILE, { root: true })) ?? '';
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
  if (node === null || context.nodes.get(node)?.record === undefined) return;
  const checksums = await readChecksums(context);
  change(checksums);
  const lines = [...checksums].flatMap(([path, sums]) => [...sums].map((sum) => `${sum}  ${path}\n`));
  await context.host.write(CHECKSUMS_FILE, lines.sort().join(''), { mode: 0o600, root: true });
}

/** Call this before writing the file, so that both versions are recognised if the run is interrupted in between. */
export function recordChecksum(
  context: ClusterContext,
  step: Pick<Step, 'node'>,
  path: string,
  text: string,
): Promise<void> {
  return updateChecksums(context, step, (all) =>
    all.set(path, (all.get(path) ?? new Set<string>()).add(computeDigest(text))),
  );
}

export function matchesChecksum(checksums: Checksums, path: string, text: string): boolean {
  return checksums.get(path)?.has(computeDigest(text)) === true;
}

/**
 * Runs the step's scripts, and records the checksums of the files that they wrote. A file that the user had edited
 * before is left out, because it may still contain that edit.
 */
export async function recordScriptWrites(
  context: StepContext,
  step: Step,
  runScripts: () => Promise<void>,
): Promise<void> {
  const { writes = [], node } = step;
  if (writes.length === 0) return runScripts();
  const readAll = (paths: readonly string[]): Promise<(string | null)[]> =>
    Promise.all(paths.map((path) => context.host.read(path, { root: true })));
  const [checksums, before] = [await readChecksums(context), await readAll(writes)];
  const hasStarted = context.nodes.get(node ?? '')?.record?.hasStarted;
  const unedited = writes.filter((path, index) => {
    const text = before[index] ?? null;
    return text === null || matchesChecksum(checksums, path, text) || !(hasStarted || checksums.has(path));
  });
  await runScripts();
  for (const [index, text] of (await readAll(unedited)).entries())
    if (text !== null) await recordChecksum(context, step, unedited[index] ?? '', text);
}

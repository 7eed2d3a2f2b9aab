import { join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { BASE_DIR, SPEC_FILE } from '../../model/folder-paths.ts';
import type { Plan } from '../../model/plan.ts';
import { listSecretSources } from '../../model/secrets/reference.ts';
import type { Spec } from '../../model/spec.ts';
import { parseSpec } from '../../spec/parse-spec.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { formatSpec } from '../../spec/write-spec.ts';
import { readSecret } from '../steps/secret-files.ts';
import { listSecretChanges, type MovedSecret, moveCommentSecrets, moveSpecSecrets } from './move-secrets.ts';
import type { FileChange } from './write-folder.ts';

const BASE_SPEC = `${BASE_DIR}/${SPEC_FILE}`;
const REPLACED_SPEC = `${SPEC_FILE}.yours`;

/**
 * Moves the secrets out of a stored copy of a spec, which is not used for planning. A copy that does not parse is
 * unchanged.
 */
function moveSecretsFromCopy(folder: string, text: string): { text: string; moved: MovedSecret[] } {
  try {
    const source = parseSpec(text, SPEC_FILE, ADDONS);
    const { spec, moved } = moveSpecSecrets(folder, source.spec);
    const comments = moveCommentSecrets(folder, moved.length === 0 ? text : formatSpec(spec, source));
    return { text: comments.text, moved: [...moved, ...comments.moved] };
  } catch (error) {
    if (error instanceof InputError) return { text, moved: [] };
    throw error;
  }
}

/** Returns the plan with the secrets moved out of its spec's comments too. */
export function movePlanCommentSecrets(folder: string, plan: Plan): { plan: Plan; moved: MovedSecret[] } {
  const { text, moved } = moveCommentSecrets(folder, plan.files.find(({ path }) => path === SPEC_FILE)?.text ?? '');
  return {
    plan: { ...plan, files: plan.files.map((file) => (file.path === SPEC_FILE ? { ...file, text } : file)) },
    moved,
  };
}

/**
 * Adds the moved secrets to a folder's changes, in such an order that a killed run neither loses a secret nor exposes
 * it to git.
 */
export function addSecretChanges(
  folder: string,
  planned: readonly FileChange[],
  moved: readonly MovedSecret[],
): FileChange[] {
  const changes = [
    ...listSecretChanges(folder, moved),
    ...planned.flatMap((change) => {
      if (change.path !== REPLACED_SPEC) return change;
      const kept = moveSecretsFromCopy(folder, String(change.text));
      const others = kept.moved.filter(({ file }) => !moved.some((secret) => secret.file === file));
      return [...listSecretChanges(folder, others), { ...change, text: kept.text }];
    }),
  ];
  // The spec's merge base is not rewritten while the spec itself is the input, so it may still contain secrets.
  if (!changes.some(({ path }) => path === BASE_SPEC)) {
    const base = moveSecretsFromCopy(folder, readTextFile(join(folder, BASE_SPEC)) ?? '');
    if (base.moved.length > 0) changes.push({ path: BASE_SPEC, text: base.text });
  }
  if (changes.every(({ mode }) => mode === undefined)) return changes;
  const getWriteOrder = ({ path, mode }: FileChange): number =>
    path === '.gitignore' ? 0 : mode === undefined ? 2 : 1;
  return changes.toSorted((a, b) => getWriteOrder(a) - getWriteOrder(b));
}

/** Returns an error for each secret reference in the spec that cannot be resolved on the workstation. */
export function findMissingSecrets(folder: string, spec: Spec): Finding[] {
  return listSecretSources(spec).flatMap((source): Finding[] => {
    try {
      readSecret(folder, source);
      return [];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return [{ id: 'credentials-missing', severity: 'error', message: error.message, fix: error.fix, ...error.place }];
    }
  });
}

import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import type { Plan } from '../../model/plan.ts';
import { findSecretRanges, findSecrets } from '../../model/secrets/detector.ts';
import { type Range, replaceRanges } from '../../model/secrets/range.ts';
import { findReferences, formatReference } from '../../model/secrets/reference.ts';
import { type FileEdit, isYaml, readEdit } from '../../plan/edits/edited-file.ts';
import { readDocuments } from '../../plan/edits/yaml-objects.ts';
import { keepOutOfLogs } from '../log.ts';
import { readSecret, reserveSecretFile } from '../steps/secret-files.ts';
import { type MovedSecret, moveFileSecrets, reportMovedSecrets } from './move-secrets.ts';

/** An edited file with references in place of its credentials. */
export interface SecretsReview {
  text: string;
  moved: MovedSecret[];
  findings: Finding[];
}

const findLineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/**
 * Whether apply sends the file's content itself, and so can fill in references. kind, rke and kustomize open some files
 * themselves.
 */
function canBeFilled({ steps, cluster }: Plan, path: string): boolean {
  if (cluster.distro === 'rke' && path.startsWith('manifests/')) return false;
  return steps
    .flatMap(({ actions }) => actions)
    .some((action) => {
      if (action.kind === 'install' || action.kind === 'script') return action.file === path;
      if (action.kind !== 'run' && action.kind !== 'submit') return false;
      return action.command.argv.includes(path) || ('stdinFile' in action && action.stdinFile === path);
    });
}

/**
 * Finds the secrets on the lines that the user wrote. With `onlyComments`, the YAML parser has covered the other lines.
 */
function findInText(text: string, planned: string, onlyComments: boolean): Range[] {
  const [lines, generated] = [text.split('\n'), new Set(planned.split('\n'))];
  const isUserLine = (line: string): boolean => !generated.has(line) && (!onlyComments || /^\s*#/.test(line));
  return findSecretRanges(text).filter(({ start }) => isUserLine(lines[findLineAt(text, start) - 1] ?? ''));
}

function moveFromText(folder: string, edit: FileEdit, { text, moved, findings }: SecretsReview): SecretsReview {
  const inUse = findReferences(text).flatMap(({ source }) => ('file' in source ? source.file : []));
  const name = edit.path.replace(/^.*\//, '').replace(/\W+/g, '-');
  const replaced = replaceRanges(text, findInText(text, edit.planned, isYaml(edit.path)), (value, start) => {
    const secret = { path: ['This line'], value, file: reserveSecretFile(folder, name, value, inUse) };
    moved.push(secret);
    findings.push(...reportMovedSecrets([secret], () => ({ file: edit.file, line: findLineAt(text, start) })));
    return formatReference(secret);
  });
  return { text: replaced, moved, findings };
}

function reportCredential({ path, file }: FileEdit, line: number): Finding {
  const fix = /^(manifests|kustomize)\//.test(path)
    ? `Move it to a Secret in a file under ${LOCAL_DIR}/, which git ignores, and list that file under manifests in the spec.`
    : 'Remove it from this file.';
  const message = 'This line contains a credential, but this folder is meant to be shared.';
  return {
    id: 'invalid-config',
    severity: 'error',
    message,
    fix: `${fix} If it was ever committed, rotate it.`,
    file,
    line,
  };
}

/**
 * Moves the credentials out of an edited file if apply can fill them in again, and otherwise reports them as errors.
 * Writes nothing.
 */
export function reviewEditedSecrets(folder: string, plan: Plan, edit: FileEdit): SecretsReview {
  const { path, file, planned, shipped } = edit;
  const isParsed = isYaml(path) && readEdit(edit).parseError === undefined;
  const inValues = (isParsed ? readDocuments(shipped, file) : []).flatMap(({ value, locate }) =>
    findSecrets(value).map((secret) => ({ ...secret, line: locate(secret.path).line })),
  );
  // A file that does not parse is left unchanged, since its values cannot be delimited.
  if ((isYaml(path) && !isParsed) || !canBeFilled(plan, path)) {
    const inText = findInText(shipped, planned, isParsed).map(({ start, end }) => ({
      value: shipped.slice(start, end),
      line: findLineAt(shipped, start),
    }));
    const secrets = [...inValues, ...inText];
    keepOutOfLogs(...secrets.map(({ value }) => value));
    return {
      text: shipped,
      moved: [],
      findings: [...new Set(secrets.map(({ line }) => line))].map((line) => reportCredential(edit, line)),
    };
  }
  const { text, moved } = inValues.length === 0 ? { text: shipped, moved: [] } : moveFileSecrets(folder, path, shipped);
  const findings = moved.flatMap((secret) =>
    reportMovedSecrets([secret], () => ({ file, line: inValues.find(({ value }) => value === secret.value)?.line })),
  );
  return moveFromText(folder, edit, { text, moved, findings });
}

/** Reports the references that cannot be filled in, as in a fresh clone. Only apply needs the secrets themselves. */
export function findUnfilledReferences(
  folder: string,
  plan: Plan,
  { path, file, planned, shipped }: FileEdit,
): Finding[] {
  return findReferences(shipped).flatMap(({ source, start }): Finding[] => {
    const line = findLineAt(shipped, start);
    if (
      planned.includes(formatReference(source)) ||
      (isYaml(path) && /^\s*#/.test(shipped.split('\n')[line - 1] ?? ''))
    )
      return [];
    if (!canBeFilled(plan, path)) {
      const message = 'apply cannot fill in a secret here, since another program opens this file itself.';
      return [{ id: 'invalid-config', severity: 'error', message, fix: 'Remove the reference.', file, line }];
    }
    try {
      readSecret(folder, source);
      return [];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return [{ id: error.id, severity: 'error', message: error.message, fix: error.fix, file, line }];
    }
  });
}

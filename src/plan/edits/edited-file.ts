import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { hideSecrets } from '../../model/secrets/detector.ts';
import { type Difference, keepsValue, listDifferences } from './differences.ts';
import { readObjects, type YamlObject } from './yaml-objects.ts';

/**
 * A generated file that the user has edited. `planned` is the plan's text, and `shipped` the text that `apply` will
 * use.
 */
export interface FileEdit {
  /** Relative to the generated folder. */
  path: string;
  /** The path as findings show it. */
  file: string;
  planned: string;
  shipped: string;
}

export interface YamlEdit {
  planned: YamlObject[];
  /** The values that the user has added or changed. */
  added: Difference[];
  /** The generated values that the edit has removed or overridden. */
  lost: Difference[];
}

export interface EditedFile extends FileEdit {
  /** Absent if the file is not YAML, or cannot be parsed. */
  yaml?: YamlEdit;
  /** Why the file cannot be parsed. */
  parseError?: Finding;
}

export const isYaml = (path: string): boolean => /\.ya?ml$/.test(path);

function checkDocuments(planned: readonly YamlObject[], shipped: readonly YamlObject[], file: string): void {
  const refuse = (object: YamlObject, message: string, fix: string): never => {
    throw new InputError('invalid-yaml', message, fix, { file, line: object.locate([]).line });
  };
  const hasKind = ({ value, isPatch }: YamlObject): boolean =>
    isPatch === true || (typeof value.kind === 'string' && typeof value.apiVersion === 'string');
  const [withoutKind, second] = [shipped.find((object) => !hasKind(object)), shipped[1]];
  if (planned.every(hasKind)) {
    if (withoutKind) refuse(withoutKind, 'This document lacks its apiVersion or its kind.', 'Add both, or remove it.');
  } else if (second !== undefined && planned.length === 1) {
    refuse(second, 'A second document starts here.', 'Keep one document in the file.');
  }
}

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

export function readEdit(edit: FileEdit): EditedFile {
  if (!isYaml(edit.path)) return edit;
  const planned = readObjects(edit.planned, edit.file);
  try {
    const shipped = readObjects(edit.shipped, edit.file);
    checkDocuments(planned, shipped, edit.file);
    const lost = listDifferences(planned, shipped).filter(
      ({ value, other }) => !isEmpty(value) && !keepsValue(other.value, value),
    );
    return { ...edit, yaml: { planned, added: listDifferences(shipped, planned), lost } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { id, message, fix, place } = error;
    // The size limits are kubeusher's, and the program that reads the file may well accept it.
    const severity = id === 'past-limit' ? 'warning' : 'error';
    return { ...edit, parseError: { id, severity, message: hideSecrets(message), fix, ...place } };
  }
}

/** Finds the line of an added value in the edited file. */
export function findAddedLine({ object, path }: Difference): number {
  return object.locate(path).line;
}

/** Finds the line in the edited file where a lost value was, or else the line of its nearest parent. */
export function findLostLine({ other }: Difference): number {
  return other.object?.locate(other.path).line ?? 1;
}

import type { Document } from 'yaml';
import type { KeyPath } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';

/** The location of a value in a YAML file of the generated folder. */
export interface YamlLocation {
  file: string;
  /** The `kind` of the document. The default is the file's first document. */
  document?: string;
  path: KeyPath;
}

/** Converts a file's documents, after all edits, into the form that the tool which reads the file expects. */
export type DocumentTransform = (documents: Document[]) => Document[];

/**
 * One change to a draft plan, as plain data. Add-ons, distributions, the user's `config` and remedies all return these.
 */
export type Change =
  | { op: 'yaml'; file: string; header?: string; content: string | readonly object[]; finish?: DocumentTransform }
  | { op: 'text'; file: string; text: string; fullText?: string }
  | { op: 'set'; at: YamlLocation; value: unknown }
  | { op: 'append'; at: YamlLocation; value: unknown }
  | { op: 'remove'; at: YamlLocation }
  | { op: 'step'; step: Step };

export function set(at: YamlLocation, value: unknown): Change {
  return { op: 'set', at, value };
}

export function append(at: YamlLocation, value: unknown): Change {
  return { op: 'append', at, value };
}

export function textFile(file: string, text: string): Change {
  return { op: 'text', file, text };
}

/** Adds a YAML file. Its values are defaults, so a later change can replace one without a conflict. */
export function yamlFile(file: string, header: string, content: readonly object[], finish?: DocumentTransform): Change {
  return { op: 'yaml', file, header, content, finish };
}

export function addStep(step: Step): Change {
  return { op: 'step', step };
}

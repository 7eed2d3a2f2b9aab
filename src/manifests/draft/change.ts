import type { Document } from 'yaml';
import type { KeyPath } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';

/** The location of a value in a YAML file of the generated folder. */
export interface Target {
  file: string;
  /** The `kind` of the document. The default is the file's first document. */
  document?: string;
  path: KeyPath;
}

/** Converts a file's documents, after all edits, into the form that the tool which reads the file expects. */
export type Finish = (documents: Document[]) => Document[];

/**
 * One change to a draft plan, as plain data. Add-ons, distributions, the user's `config` and remedies all return these.
 */
export type Change =
  | { op: 'yaml'; file: string; header?: string; content: string | readonly object[]; finish?: Finish }
  | { op: 'text'; file: string; text: string }
  | { op: 'set'; at: Target; value: unknown }
  | { op: 'append'; at: Target; value: unknown }
  | { op: 'remove'; at: Target }
  | { op: 'step'; step: Step };

export function set(at: Target, value: unknown): Change {
  return { op: 'set', at, value };
}

export function append(at: Target, value: unknown): Change {
  return { op: 'append', at, value };
}

export function textFile(file: string, text: string): Change {
  return { op: 'text', file, text };
}

/** Adds a YAML file. Its values are defaults, so a later change can replace one without a conflict. */
export function yamlFile(file: string, header: string, content: readonly object[], finish?: Finish): Change {
  return { op: 'yaml', file, header, content, finish };
}

export function addStep(step: Step): Change {
  return { op: 'step', step };
}

import type { Document } from 'yaml';
import type { KeyPath } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';

/** A place in a YAML file of the generated folder. */
export interface Target {
  file: string;
  /** The `kind` of the document; by default the file's first. */
  document?: string;
  path: KeyPath;
}

/** Turns a file's documents into the form that its reader wants, once all edits are made. */
export type Finish = (documents: Document[]) => Document[];

/** One contribution to a plan, as a value. Add-ons, distributions, the user's `config` and remedies all give these. */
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

/** A file whose values are defaults: a later change replaces one without a conflict. */
export function yamlFile(file: string, header: string, content: readonly object[], finish?: Finish): Change {
  return { op: 'yaml', file, header, content, finish };
}

export function addStep(step: Step): Change {
  return { op: 'step', step };
}

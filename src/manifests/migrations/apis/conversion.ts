import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';

/** The context for converting one object to another API version. */
export interface Conversion {
  object: KubeObject;
  spec: Cursor;
  /** The new `apiVersion`. */
  to: string;
  /** Whether the object is a patch. A patch gets no defaults, because its base has the fields that it omits. */
  isPartial: boolean;
  /** Whether the object's kustomization adds a selector to it. */
  getsSelector: boolean;
  /** Describes a field change for the finding, as a phrase that starts with a verb in the past tense. */
  addDetail(detail: string): void;
  warn(id: string, at: Cursor, message: string, fix: string): void;
}

export type Converter = (conversion: Conversion) => void;

/** A problem that the user must fix before the new API version accepts the object. */
export interface ConversionBlocker {
  id: string;
  at: Cursor;
  message: string;
  fix: string;
}

export type BlockerFinder = (object: KubeObject) => ConversionBlocker[];

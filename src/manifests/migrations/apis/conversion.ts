import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';

/** One object on its way to another API version. */
export interface Conversion {
  object: KubeObject;
  spec: Cursor;
  /** The new `apiVersion`. */
  to: string;
  /** A patch: what it leaves out is in its base, so it gets no defaults. */
  isPartial: boolean;
  /** Its kustomization gives it a selector. */
  getsSelector: boolean;
  /** A few words on a field change, for the finding. */
  did(what: string): void;
  warn(id: string, at: Cursor, message: string, fix: string): void;
}

export type Converter = (conversion: Conversion) => void;

/** What a person must settle before the new version accepts the object. */
export interface Obstacle {
  id: string;
  at: Cursor;
  message: string;
  fix: string;
}

export type ObstacleFinder = (object: KubeObject) => Obstacle[];

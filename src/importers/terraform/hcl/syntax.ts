import type { SourcePlace } from '../../common/entry.ts';

/** The names that a `for` gives to each item and to its key. */
export interface Loop {
  keyName?: string;
  valueName: string;
  collection: Expression;
}

export type Expression =
  | { type: 'literal'; value: string | number | boolean | null }
  | { type: 'name'; name: string }
  /** An attribute or an index. */
  | { type: 'get'; source: Expression; key: Expression }
  /** `each` is evaluated for every item, which it refers to by the name `*`. */
  | { type: 'splat'; source: Expression; each: Expression }
  | { type: 'call'; name: string; args: Expression[]; spreadsLast: boolean }
  | { type: 'operation'; operator: string; operands: Expression[] }
  | { type: 'conditional'; condition: Expression; ifTrue: Expression; ifFalse: Expression }
  | { type: 'tuple'; items: Expression[] }
  | { type: 'object'; entries: [key: Expression, value: Expression][] }
  | ({ type: 'for'; key?: Expression; value: Expression; condition?: Expression; groups: boolean } & Loop)
  /** The parts are joined as text. */
  | { type: 'template'; parts: Expression[] };

export interface Attribute extends Required<SourcePlace> {
  expression: Expression;
}

export interface Body {
  attributes: Map<string, Attribute>;
  blocks: Block[];
}

export interface Block extends Body, Required<SourcePlace> {
  type: string;
  labels: string[];
}

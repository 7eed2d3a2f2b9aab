import { isDeepStrictEqual } from 'node:util';
import { type Document, isCollection, isNode, isSeq } from 'yaml';
import type { PlannedFile } from '../../model/plan.ts';
import { PHASES, type Step } from '../../model/step.ts';
import type { Change, DocumentTransform, YamlLocation } from './change.ts';
import {
  addYamlComment,
  createYamlNode,
  formatYamlComment,
  formatYamlDocuments,
  toYamlDocuments,
} from './documents.ts';

/** The source of a change. `reason` becomes a comment above the line that the change writes. */
export interface ChangeOrigin {
  owner: string;
  reason?: string;
}

export interface ValueClaim {
  owner: string;
  value: unknown;
}

/** Two owners set different values at the same location. The first owner's value is kept. */
export interface Conflict {
  at: YamlLocation;
  first: ValueClaim;
  second: ValueClaim;
}

type DraftFile = Omit<PlannedFile, 'path'> | { documents: Document[]; header?: string; finish?: DocumentTransform };

/** The files and steps of a plan while changes are still being made to them. */
export class PlanDraft {
  readonly conflicts: Conflict[] = [];
  /** Every change with its origin, in the order in which they were applied. */
  readonly history: { change: Change; origin: ChangeOrigin }[] = [];
  private readonly entries = new Map<string, DraftFile>();
  private readonly claims = new Map<string, ValueClaim>();
  private readonly addedSteps = new Map<string, Step>();

  apply(changes: readonly Change[], origin: ChangeOrigin): void {
    for (const change of changes) {
      this.history.push({ change, origin });
      if (change.op === 'step') this.addedSteps.set(`${change.step.node} ${change.step.id}`, change.step);
      else if (change.op === 'text') this.entries.set(change.file, { text: change.text, fullText: change.fullText });
      else if (change.op === 'yaml')
        this.entries.set(change.file, { ...change, documents: toYamlDocuments(change.content) });
      else if (change.op === 'set') this.set(change.at, change.value, origin);
      else if (change.op === 'append') this.append(change.at, change.value, origin);
      else this.getDocument(change.at).deleteIn(change.at.path);
    }
  }

  read(at: YamlLocation): unknown {
    const node = this.getDocument(at).getIn(at.path, true);
    return isNode(node) ? node.toJSON() : node;
  }

  listPaths(): string[] {
    return [...this.entries.keys()].sort();
  }

  renderFiles(): PlannedFile[] {
    return [...this.entries].map(([path, entry]) => {
      if ('text' in entry) return { path, ...entry };
      const documents = entry.finish?.(entry.documents.map((document) => document.clone())) ?? entry.documents;
      const header = entry.header === undefined ? '' : `${formatYamlComment(entry.header).replace(/^/gm, '#')}\n`;
      return { path, text: header + formatYamlDocuments(documents) };
    });
  }

  /**
   * Sorts the steps. Each node is set up completely, in the given order, and the other steps follow by phase. Steps
   * that tie keep the order in which they were added.
   */
  orderSteps(nodes: readonly string[]): Step[] {
    const nodeIndexes = new Map(nodes.map((node, index) => [node, index]));
    const getPhaseIndex = ({ phase }: Step): number => PHASES.indexOf(phase);
    const getNodeIndex = (step: Step): number =>
      (getPhaseIndex(step) <= PHASES.indexOf('endpoint') ? nodeIndexes.get(step.node ?? '') : undefined) ??
      nodes.length;
    return [...this.addedSteps.values()].toSorted(
      (a, b) => getNodeIndex(a) - getNodeIndex(b) || getPhaseIndex(a) - getPhaseIndex(b),
    );
  }

  private getDocument({ file, document: kind }: YamlLocation): Document {
    const entry = this.entries.get(file);
    const documents = entry !== undefined && 'documents' in entry ? entry.documents : [];
    const match = documents.find((document) => kind === undefined || document.get('kind') === kind);
    if (match === undefined) throw new Error(`The draft has no ${kind ?? 'document'} in ${file}.`);
    return match;
  }

  private claim(at: YamlLocation, second: ValueClaim): boolean {
    const key = JSON.stringify([at.file, at.document, at.path]);
    const first = this.claims.get(key);
    if (first !== undefined && first.owner !== second.owner && !isDeepStrictEqual(first.value, second.value)) {
      this.conflicts.push({ at, first, second });
      return false;
    }
    this.claims.set(key, second);
    return true;
  }

  /** Sets a value, and replaces any parent that is not a collection with a map. */
  private writeValue(at: YamlLocation, value: unknown): void {
    const document = this.getDocument(at);
    for (let depth = 1; depth < at.path.length; depth++) {
      const parent = at.path.slice(0, depth);
      if (!isCollection(document.getIn(parent, true))) document.setIn(parent, createYamlNode(document, {}));
    }
    document.setIn(at.path, createYamlNode(document, value));
  }

  private set(at: YamlLocation, value: unknown, { owner, reason }: ChangeOrigin): void {
    if (!this.claim(at, { owner, value })) return;
    this.writeValue(at, value);
    if (reason !== undefined) addYamlComment(this.getDocument(at), at.path, reason);
  }

  private append(at: YamlLocation, value: unknown, { owner, reason }: ChangeOrigin): void {
    // In a list of `flag=value` items, each flag is claimed separately, so two values for one flag conflict.
    const flag = typeof value === 'string' ? /^(?:--)?([\w./-]+)=(.*)$/.exec(value) : null;
    if (flag !== null && !this.claim({ ...at, path: [...at.path, flag[1] ?? ''] }, { owner, value: flag[2] })) return;
    const document = this.getDocument(at);
    if (!isSeq(document.getIn(at.path, true))) this.writeValue(at, []);
    const items = this.read(at) as unknown[];
    const index = items.findIndex((item) => isDeepStrictEqual(item, value));
    if (index < 0) document.addIn(at.path, createYamlNode(document, value));
    if (reason !== undefined) addYamlComment(document, [...at.path, index < 0 ? items.length : index], reason);
  }
}

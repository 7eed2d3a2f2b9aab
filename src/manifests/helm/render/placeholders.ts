import type { Result } from './evaluate.ts';

const PLACEHOLDER = /kubeusherslot(\d+)x/g;

export const hasPlaceholder = (text: string): boolean => text.search(PLACEHOLDER) >= 0;

/** Plain words that stand in for actions, so that a template can be read and edited as YAML. */
export class Placeholders {
  private readonly indexes = new Map<string, number>();
  private readonly entries: { source: string; results: (Result | undefined)[] }[] = [];

  /** The same source always gets the same word, so that two renderings can be compared. */
  add(source: string, result?: Result): string {
    const index = this.indexes.get(source) ?? this.entries.push({ source, results: [] }) - 1;
    this.indexes.set(source, index);
    this.entries[index]?.results.push(result);
    return `kubeusherslot${index}x`;
  }

  /** Lists what the text's actions have been seen to print. */
  listResults(text: string): (Result | undefined)[] {
    return [...text.matchAll(PLACEHOLDER)].flatMap(([, index]) => this.entries[Number(index)]?.results ?? []);
  }

  restore(text: string): string {
    return text.replace(PLACEHOLDER, (word, index) => this.entries[Number(index)]?.source ?? word);
  }
}

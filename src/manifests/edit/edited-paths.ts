import type { KeyPath } from '../../model/spec.ts';

/** An object with this prototype inherits no key, and is far smaller than a Map. Each edited document has several. */
const NO_KEYS: object = Object.create(null);

/** The paths with pending edits, as a tree, so that a lookup takes the same time however many there are. */
export class EditedPaths {
  private children: Record<string | number, EditedPaths | undefined> | undefined;
  /** How many levels below this node the nearest edit is. */
  private distance = Number.POSITIVE_INFINITY;

  add(path: KeyPath, index = 0): void {
    this.distance = Math.min(this.distance, path.length - index);
    const key = path[index];
    if (key === undefined) return;
    this.children ??= Object.create(NO_KEYS) as Record<string, undefined>;
    this.children[key] ??= new EditedPaths();
    this.children[key].add(path, index + 1);
  }

  /** Whether there is an edit at the path, above it, or at most `depth` levels below it. */
  affects(path: KeyPath, depth: number): boolean {
    let node: EditedPaths | undefined = this;
    for (let index = 0; node !== undefined && node.distance > 0 && index < path.length; index++)
      node = node.children?.[path[index] as string | number];
    return node !== undefined && node.distance <= depth;
  }
}

import type { Cursor } from '../../edit/cursor.ts';

function isOnlyEntry({ parent }: Cursor): boolean {
  return parent.keys().length + parent.items().length === 1;
}

/** Whether the node is an alias, or has an anchor that an alias may refer to. */
function isShared({ document, path }: Cursor): boolean {
  const node = document.find(path)?.node;
  return node?.type === 'alias' || node?.anchor !== undefined;
}

/** Removes an entry together with the keys above it that would be left empty. */
export function removeWithEmptyParents(entry: Cursor): void {
  let top = entry;
  while (top.path.length > 1 && typeof top.parent.path.at(-1) === 'string') {
    if (!isOnlyEntry(top) || isShared(top.parent)) break;
    top = top.parent;
  }
  inlineAliases(entry);
  top.remove();
}

/** Replaces each alias of an anchored scalar with its value, so that the anchor can be removed. */
function inlineAliases(entry: Cursor): void {
  const { document } = entry;
  const anchor = document.find(entry.path)?.node.anchor;
  if (anchor === undefined) return;
  const { value } = entry;
  const visit = (at: Cursor): void => {
    const node = document.find(at.path)?.node;
    if (node?.type !== 'alias') {
      for (const child of [...at.keys().map((key) => at.at(key)), ...at.items()]) visit(child);
    } else if (node.target.anchor === anchor) {
      document.queue(at.path, { start: node.start, end: node.end, text: JSON.stringify(value) });
    }
  };
  let root = entry;
  while (root.path.length > 0) root = root.parent;
  visit(root);
}

/** Returns the tag of an image reference, without any digest. */
export function parseImageTag(image: string | undefined): string | undefined {
  return /:([^:/@]+)(?:@|$)/.exec(image?.replace(/@.*/, '') ?? '')?.[1];
}

/** Works like `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key = string>(items: readonly T[], getKey: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}

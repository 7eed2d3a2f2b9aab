import { posix } from 'node:path';

export const isExplicitPath = (path: string): boolean => /^(\.\.?)?(\/|$)/.test(path);

/** Returns a path that starts with `./`, `../` or `/`, so that no tool mistakes it for an option or for a name. */
export function toExplicitPath(path: string): string {
  const normal = posix.normalize(path);
  return isExplicitPath(normal) ? normal : `./${normal}`;
}

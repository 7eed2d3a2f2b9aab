import { posix } from 'node:path';

/** Returns a path that starts with `./`, `../` or `/`, so that no tool mistakes it for an option or for a name. */
export function toExplicitPath(path: string): string {
  const normal = posix.normalize(path);
  return /^(\.\.?)?(\/|$)/.test(normal) ? normal : `./${normal}`;
}

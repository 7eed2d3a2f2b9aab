import { posix } from 'node:path';
import type { Supply } from './spec.ts';

/** A file that must be in the directory that the spec names as `artifacts`. */
export interface Artifact {
  /** Relative to the artifacts directory. */
  path: string;
  /** Where to get the file: a URL, or a command that fetches it. */
  from: string;
}

/**
 * Returns an artifact's path from the generated folder. It starts with `./`, `../` or `/`, so that no tool mistakes it
 * for an option or a repository name.
 */
export function getArtifactPath({ artifacts = '.' }: Supply, path: string): string {
  const joined = posix.join(artifacts, path);
  return /^(\.\.)?\//.test(joined) ? joined : `./${joined}`;
}

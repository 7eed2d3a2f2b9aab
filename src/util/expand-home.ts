import { homedir } from 'node:os';

/** Replaces a leading `~` in a typed path, as a shell would. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

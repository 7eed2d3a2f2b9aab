import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { findRepository, listAncestors } from '../../util/folders.ts';

interface IgnoreFile {
  folder: string;
  patterns: Ignore;
}

function readIgnoreFile(folder: string): IgnoreFile[] {
  const path = join(folder, '.gitignore');
  try {
    const text = statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
    return [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
  } catch {
    // git also carries on without a file that it cannot read, and then ignores less.
    return [];
  }
}

const testPath = ({ folder, patterns }: IgnoreFile, path: string, isFolder: boolean): ReturnType<Ignore['test']> =>
  patterns.test(relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : ''));

/** The `.gitignore` files that apply in one folder. All paths are absolute. */
export class IgnoreRules {
  private constructor(private readonly files: readonly IgnoreFile[]) {}

  /** Returns the rules that the folders above this one pass down to it. */
  static above(folder: string): IgnoreRules {
    const ancestors = listAncestors(folder);
    const parents = ancestors.slice(0, ancestors.indexOf(findRepository(folder) ?? folder) + 1);
    return parents.reduceRight((rules, parent) => rules.enter(parent, ['.gitignore']), new IgnoreRules([]));
  }

  /** Returns the rules inside a folder, which has entries of these names. */
  enter(folder: string, names: readonly string[]): IgnoreRules {
    // A file that ignores this folder would ignore all that is in it, although the folder is to be read.
    const inherited = names.includes('.git') ? [] : this.files.filter((file) => !testPath(file, folder, true).ignored);
    return new IgnoreRules([...inherited, ...(names.includes('.gitignore') ? readIgnoreFile(folder) : [])]);
  }

  /** The nearest file with a matching pattern decides. */
  ignores(path: string, isFolder: boolean): boolean {
    for (const file of this.files.toReversed()) {
      const { ignored, unignored } = testPath(file, path, isFolder);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}

function listTrackedDespiteRules(folder: string): string[] {
  // A repository's own config could name a program as its file system monitor.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  try {
    return execFileSync('git', args, { cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity }).split('\0');
  } catch {
    return [];
  }
}

/**
 * Finds the files below a folder that are committed although a pattern matches them, and each folder on the way to
 * them. Only git knows these, so without it there are none.
 */
export function findTrackedPaths(folder: string): Set<string> {
  const files = listTrackedDespiteRules(folder).map((path) => path.split('/'));
  return new Set(files.flatMap((parts) => parts.map((_, index) => join(folder, ...parts.slice(0, index + 1)))));
}

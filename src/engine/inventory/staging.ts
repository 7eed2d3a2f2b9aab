import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { FileChange } from '../folder/compare-folder.ts';

/** The generated files that kubectl and helm read. Each kustomization is a folder. */
const INPUT = /^(?:manifests|helm|kustomize)\/[^/]+/;

/**
 * A private temporary folder with the files that `apply` is about to write, so that kubectl and helm can read them
 * before the user has agreed to any change.
 */
export class StagingFolder {
  private root: string | undefined;
  /** Maps each path in the folder to its staged copy. */
  private readonly paths = new Map<string, string>();

  constructor(folder: string, changes: readonly FileChange[]) {
    for (const { path, text } of changes) {
      const [input] = INPUT.exec(path) ?? [];
      if (input === undefined || text === null) continue;
      if (!this.paths.has(input) && input !== path && existsSync(join(folder, input)))
        cpSync(join(folder, input), this.locate(input), { recursive: true, dereference: true });
      // A kustomization refers to a file in the spec's `artifacts` by a relative path, which would break in the copy.
      const withAbsolutePath = String(text).replace(/(?<=- )"\.\.\/.*"$/m, (relative) =>
        JSON.stringify(resolve(folder, input, JSON.parse(relative))),
      );
      this.add(path, input === path ? String(text) : withAbsolutePath);
      this.paths.set(input, this.locate(input));
    }
  }

  private locate(path: string): string {
    this.root ??= mkdtempSync(join(tmpdir(), 'kubeusher-'));
    return join(this.root, path);
  }

  add(path: string, text: string): void {
    const file = this.locate(path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: 0o600 });
    this.paths.set(path, file);
  }

  /** Returns the path of the staged copy if the argument names a staged file, and otherwise the argument itself. */
  redirect(argument: string): string {
    return this.paths.get(argument) ?? argument;
  }

  remove(): void {
    if (this.root !== undefined) rmSync(this.root, { recursive: true, force: true });
  }
}

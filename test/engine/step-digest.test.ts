import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { computeStepDigest, hasChangedInputs } from '../../src/engine/steps/step-digest.ts';
import type { Step } from '../../src/model/step.ts';

const withFile = (path: string, text: string) =>
  [
    { folder: '/none', pending: new Map([[path, text]]) },
    { id: 'step', title: 'Step', phase: 'start', node: null, conditions: [], actions: [], inputs: [path] } as Step,
  ] as const;
const digestOf = (text: string, path = 'values.yaml') => computeStepDigest(...withFile(path, text));

describe("a step's digest", () => {
  test.each([
    ['a literal string', 'page: |\n  # WORD\n  Welcome.\n'],
    ['a folded string', 'page: >\n  Welcome.\n  # WORD\n  Goodbye.\n'],
    ['a quoted string', 'page: "Welcome.\n  # WORD\n  Goodbye."\n'],
    ['a list in Markdown', 'page: |\n  # WORD\n  - one\n  - two\n'],
    ['the second document', 'a: 1\n---\nscripts:\n  - |\n    echo\n    # WORD\n'],
    ['a string inside embedded YAML', 'addons: |\n  kind: ConfigMap\n  data:\n    page: |\n      # WORD\n      Hi.\n'],
  ])('changes with a line that starts with # in %s', (_, text) => {
    expect(digestOf(text.replace('WORD', 'Open'))).not.toBe(digestOf(text.replace('WORD', 'Closed')));
  });

  test.each([
    ['above a key', '# WORD\na: 1\n', 'values.yaml'],
    ['after a string', 'a:\n  page: |\n    Welcome.\n  # WORD\n  b: 1\n', 'values.yaml'],
    ['in embedded YAML', 'valuesContent: |-\n  # WORD\n  a: 1\n', 'values.yaml'],
    ['in embedded documents', 'addons: |\n  ---\n  # WORD\n  a: 1\n  ---\n  b: 1\n  ---\n', 'cluster.yml'],
    ['in a script', 'echo a: |\n  # WORD\n  cat\n', 'install.sh'],
  ])('ignores a comment %s', (_, text, path) => {
    expect(digestOf(text.replace('WORD', 'Open'), path)).toBe(digestOf(text.replace('WORD', 'Closed'), path));
  });

  test('is the one that 0.1.0 recorded, for a file without such a string', () => {
    const recorded = createHash('sha256').update('[[],["a: 1\\n"],null]').digest('hex');
    expect(digestOf('# A comment.\na: 1\n')).toBe(recorded);
  });

  test("does not ask for a new kind cluster because of a comment in containerd's config", () => {
    const config = (comment: string, port: number) => `containerdConfigPatches:\n  - |\n${comment}    port = ${port}\n`;
    const recorded = digestOf(config('', 1));
    expect(hasChangedInputs(...withFile('kind.yaml', config('    # Why.\n', 1)), recorded)).toBe(false);
    expect(hasChangedInputs(...withFile('kind.yaml', config('    # Why.\n', 2)), recorded)).toBe(true);
  });
});

import { describe, expect, test } from 'vitest';
import { type MergeResult, mergeThreeWays } from '../../src/engine/folder/merge.ts';
import { hideOutputSecrets } from '../../src/engine/log.ts';
import { checkNodesReady, checkWorkloads } from '../../src/engine/steps/readiness.ts';

describe('a three-way merge', () => {
  const merge = (yours: string, generated: string) => mergeThreeWays('a.yaml', 'a: 1\nb: 2\nc: 3\n', yours, generated);

  test('keeps an edit right beside a line that changes', () => {
    expect(merge('a: 1\n# why\nb: 2\nc: mine\n', 'a: 1\nb: new\nc: 3\n')).toEqual<MergeResult>({
      text: 'a: 1\n# why\nb: new\nc: mine\n',
      conflicts: [],
    });
  });

  test("keeps the user's side of a conflict, and the rest of both", () => {
    expect(merge('a: mine\nb: 2\nc: 3\n', 'a: new\nb: 2\nc: new\n')).toEqual<MergeResult>({
      text: 'a: mine\nb: 2\nc: new\n',
      conflicts: [{ line: 1, yours: ['a: mine'], generated: ['a: new'] }],
    });
  });

  test('keeps what both add at the end, a continued list first', () => {
    const merged = mergeThreeWays('a.yaml', 'l:\n  - x\n', 'l:\n  - x\nmine: 1\n', 'l:\n  - x\n  - y\nnew: 2\n');
    expect(merged).toEqual<MergeResult>({ text: 'l:\n  - x\n  - y\nnew: 2\nmine: 1\n', conflicts: [] });
  });

  test('reports a conflict when both sides add the same key far apart', () => {
    expect(merge('d: mine\na: 1\nb: 2\nc: 3\n', 'a: 1\nb: 2\nc: 3\nd: new\n').conflicts).toMatchObject([
      { generated: ['d: new'] },
    ]);
  });
});

describe('readiness', () => {
  const deployment = (status: object, generation = 1) => ({
    kind: 'Deployment',
    metadata: { name: 'coredns', generation },
    spec: { replicas: 2 },
    status,
  });
  const rolledOut = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2 };

  test('counts the pods', () => {
    expect(checkWorkloads([deployment({ ...rolledOut, readyReplicas: 1 })], [])).toMatchObject({
      isMet: false,
      status: 'coredns 1/2',
    });
    expect(checkWorkloads([deployment(rolledOut)], ['coredns']).isMet).toBe(true);
  });

  test("does not count an old template's pods, an unobserved change or an empty list as ready", () => {
    expect(checkWorkloads([deployment({ ...rolledOut, replicas: 3 })], []).isMet).toBe(false);
    expect(checkWorkloads([deployment(rolledOut, 2)], []).isMet).toBe(false);
    expect(checkWorkloads([], ['coredns']).isMet).toBe(false);
    expect(checkNodesReady([], 1)).toEqual({ isMet: false, status: 'nodes 0/1' });
  });
});

test.each([
  `token K10${'a'.repeat(64)}::server:hunter2 is wrong`,
  'kubeadm join --token hunter2 --control-plane',
  'proxy http://me:hunter2@proxy:3128 refused',
  'error when applying patch: {"data":{"password":"hunter2"}}',
])('the log hides the secret in: %s', (line) => {
  expect(hideOutputSecrets(line)).not.toContain('hunter2');
});

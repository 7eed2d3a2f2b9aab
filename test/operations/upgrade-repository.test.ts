import { execFileSync } from 'node:child_process';
import { appendFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { Progress } from '../../src/model/progress.ts';
import { type UpgradeOptions, upgrade } from '../../src/operations/upgrade.ts';
import { createStatusLine } from '../../src/ui/progress/status-line.ts';
import { reportUpgrade } from '../../src/ui/reports/upgrade.ts';
import { createTerminal } from '../../src/ui/terminal.ts';
import { MAX_FILE_BYTES } from '../../src/util/limits.ts';
import { makeTempDir } from '../support/folders.ts';
import { object, POD_TEMPLATE_YAML } from '../support/upgrades.ts';

const OLD = object('batch/v1beta1', 'CronJob', '');
const CURRENT = object('v1', 'Namespace', '');
const SCRIPT = `kubectl apply -f - <<EOF\n${OLD}EOF\n`;
const { signal } = new AbortController();

/** Upgrades paths in the folder, and returns the result with paths that are relative to it. */
async function run(folder: string, paths = ['.'], options: Partial<UpgradeOptions> = {}) {
  const events: unknown[] = [];
  const result = await upgrade(
    paths.map((path) => join(folder, path)),
    { to: '1.34', ...options },
    { signal, emit: (event) => void events.push(event) },
  );
  const { lines, exitCode } = await reportUpgrade(
    result,
    { to: '1.34', check: true },
    createTerminal(process.stderr, signal),
  );
  const shorten = (text: string) => text.replaceAll(`${folder}/`, '');
  const problems = result.findings.filter(({ severity }) => severity !== 'info');
  return {
    exitCode,
    events,
    summary: shorten(lines.map(({ text }) => text).join('\n')),
    changed: result.changed.map(shorten),
    coverage: JSON.parse(shorten(JSON.stringify(result.coverage))),
    problems: problems.map(
      ({ severity, id, file = '', line }) => `${severity} ${id} ${relative(folder, file)}:${line ?? ''}`,
    ),
  };
}

test('the summary says what was edited, what was only searched and what was not judged', async () => {
  const { summary, coverage, problems, changed } = await run(
    makeTempDir({
      '.gitignore': 'out/\n',
      'a.yaml': `${OLD}---\n${object('example.com/v1', 'Cup', '')}`,
      'README.md': OLD,
      'bin/deploy': SCRIPT,
      'chart/Chart.yaml': 'name: a\n',
      'chart/charts/db-1.2.3.tgz': Buffer.from([0x1f, 0x8b, 0]),
      'chart/templates/job.txt': OLD,
      'chart/values.yaml': 'cron:\n  apiVersion: batch/v1beta1\n',
      'go.mod': '',
      'logo.png': Buffer.from(`\0${OLD}`),
      'out/b.yaml': OLD,
      'vendor/c.yaml': OLD,
    }),
  );
  expect(problems.filter((problem) => problem.startsWith('error'))).toEqual(['error template-outdated bin/deploy:2']);
  expect(changed).toEqual(['a.yaml', 'chart/templates/job.txt']);
  expect(coverage).toEqual({
    parsed: ['a.yaml', 'chart/Chart.yaml', 'chart/values.yaml'],
    helmTemplates: ['chart/templates/job.txt'],
    searched: ['.gitignore', 'bin/deploy', 'go.mod'],
    notJudged: {
      customKinds: [{ apiVersion: 'example.com/v1', kind: 'Cup', count: 1 }],
      ignored: ['out'],
      dependencies: ['vendor'],
      documents: ['README.md'],
      packagedCharts: ['chart/charts/db-1.2.3.tgz'],
      binaries: ['logo.png'],
      unreadable: [],
    },
  });
  expect(summary).toMatch(/Only searched for removed APIs \(3\)[\s\S]*custom kinds \(1\): Cup[\s\S]*Not ready for/);
});

test('a named file of any name is searched, and an error is never summed up as no changes', async () => {
  const folder = makeTempDir({ Makefile: `a:\n\t${SCRIPT}`, 'job.txt': `${OLD}spec:\n  suspend: $\{OFF}\n`, job: OLD });
  for (const name of ['Makefile', 'job.txt']) {
    const { summary, exitCode } = await run(folder, [name]);
    expect([exitCode, summary.split('\n').at(-1)]).toEqual([1, expect.stringMatching(/^Not ready.*1 error needs/)]);
    expect(summary).not.toContain('No file');
  }
  expect((await run(folder, ['job'])).changed).toEqual(['job']);
});

test('vendored code and tests get warnings', async () => {
  const { problems, exitCode } = await run(makeTempDir({ 'vendor/a.libsonnet': OLD, 'a_test.go': OLD }));
  expect([exitCode, problems]).toEqual([
    0,
    ['warning template-outdated a_test.go:1', 'warning template-outdated vendor/a.libsonnet:1'],
  ]);
});

describe('.gitignore', () => {
  const files = {
    '.git/HEAD': '',
    '.gitignore': '*.gen.yaml\n!keep.gen.yaml\n/apps/build/\n',
    'apps/.gitignore': 'local.yaml\n!again.gen.yaml\n',
    ...Object.fromEntries(
      ['a.gen', 'again.gen', 'keep.gen', 'local', 'LOCAL', 'build/b'].map((name) => [`apps/${name}.yaml`, OLD]),
    ),
  };

  test("applies from the repository's root down, and the nearest file decides", async () => {
    const { changed, coverage } = await run(makeTempDir(files), ['apps']);
    expect([changed, coverage.notJudged.ignored]).toEqual([
      ['apps/LOCAL.yaml', 'apps/again.gen.yaml', 'apps/keep.gen.yaml'],
      ['apps/a.gen.yaml', 'apps/build', 'apps/local.yaml'],
    ]);
  });

  test('does not apply from above the repository', async () => {
    const folder = makeTempDir({ '.gitignore': '*.yaml\n', 'repo/.git/HEAD': '', 'repo/apps/a.yaml': OLD });
    expect((await run(folder, ['repo/apps'])).changed).toEqual(['repo/apps/a.yaml']);
  });

  test('does not apply to a named path', async () => {
    const { changed } = await run(makeTempDir(files), ['apps/build', 'apps/local.yaml']);
    expect(changed).toEqual(['apps/build/b.yaml', 'apps/local.yaml']);
  });

  test('does not apply to what a kustomization lists, which is edited and not also searched', async () => {
    const kustomization = 'resources: [out/a.yaml, b.txt]\n';
    const { changed, problems } = await run(
      makeTempDir({
        '.gitignore': 'out\n',
        'kustomization.yaml': kustomization,
        'out/a.yaml': OLD,
        'out/c.yaml': OLD,
        'b.txt': OLD,
      }),
    );
    expect([changed.sort(), problems]).toEqual([['b.txt', 'out/a.yaml'], []]);
  });

  test('does not apply to a committed file', async () => {
    const folder = makeTempDir({ '.gitignore': 'out\n', 'out/a.yaml': OLD, 'out/b.yaml': OLD });
    execFileSync('git', ['init', '--quiet'], { cwd: folder });
    execFileSync('git', ['add', '--force', 'out/a.yaml'], { cwd: folder });
    const { changed, coverage } = await run(folder);
    expect([changed, coverage.notJudged.ignored]).toEqual([['out/a.yaml'], ['out/b.yaml']]);
  });
});

describe('no false alarm', () => {
  test('a dangling link is a warning, and a link does not make a file count twice', async () => {
    const folder = makeTempDir({ 'b.yaml': OLD });
    symlinkSync('../absent', join(folder, 'secret.yaml'));
    symlinkSync('b.yaml', join(folder, 'a.txt'));
    expect(await run(folder)).toMatchObject({ changed: ['b.yaml'], problems: ['warning dangling-link secret.yaml:'] });
  });

  test('YAML that does not parse is only searched, unless it looks like a manifest or a kustomization lists it', async () => {
    const { problems } = await run(
      makeTempDir({
        'ci.yml': 'jobs:\n  a: [\n',
        'tasks.yml': '- k8s:\n    api_version: batch/v1beta1\n  bad: [\n',
        'web.yaml': `${CURRENT}  bad: [\n`,
        'k/kustomization.yaml': 'patches: [{ path: patch.yaml }]\n',
        'k/patch.yaml': '- op: [\n',
      }),
    );
    expect(problems.map((problem) => problem.replace(/:\d+$/, ''))).toEqual([
      'error invalid-yaml k/patch.yaml',
      'error template-outdated tasks.yml',
      'error invalid-yaml web.yaml',
    ]);
  });

  test('a file in another encoding is searched', async () => {
    const { problems } = await run(
      makeTempDir({
        'fr.yaml': Buffer.from('title: été\n', 'latin1'),
        'a.sh': Buffer.from(`# été\n${SCRIPT}`, 'latin1'),
        'b.ps1': Buffer.from(`\uFEFF${SCRIPT}`, 'utf16le'),
      }),
    );
    expect(problems).toEqual(['error template-outdated a.sh:3', 'error template-outdated b.ps1:2']);
  });

  test('a file beyond the size limit is searched to its end', async () => {
    const folder = makeTempDir({ 'data.json': 'x\n'.repeat(5000), 'dump.sql': 'x\n'.repeat(5000) });
    for (const name of ['data.json', 'dump.sql']) truncateSync(join(folder, name), MAX_FILE_BYTES + 1);
    appendFileSync(join(folder, 'dump.sql'), `\n${SCRIPT}`);
    expect((await run(folder)).problems).toEqual(['error template-outdated dump.sql:5003']);
  });
});

describe('a PodSecurityPolicy that sets defaults', () => {
  const grant = 'rules: [{ apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use] }]\n';
  const binding =
    'roleRef: { kind: ClusterRole, name: web }\nsubjects: [{ kind: Group, name: "system:authenticated" }]\n';
  const policy = [
    object('policy/v1beta1', 'PodSecurityPolicy', 'spec:\n  requiredDropCapabilities: [ALL]\n'),
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', grant),
    object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', binding),
  ].join('---\n');
  const deployment = object('apps/v1', 'Deployment', `spec:\n${POD_TEMPLATE_YAML}`);

  test.each([
    ['deploy.sh', `cat <<E\n${deployment}E\n`, true],
    ['main.tf', 'resource "kubernetes_deployment" "a" {}\n', true],
    ['README.md', deployment, false],
    ['wait.sh', 'kubectl get all -o yaml | grep "kind: Deployment"\n', false],
    ['ci.yml', 'containers: [\n', false],
  ])('is kept for %s only if that file has pods', async (name, text, isKept) => {
    const folder = makeTempDir({ 'policy.yaml': policy, [name]: text });
    symlinkSync('absent', join(folder, 'link'));
    const { problems } = await run(folder, ['.'], { enforce: false });
    expect(problems.some((problem) => problem.includes('psp-kept'))).toBe(isKept);
  });
});

describe('progress', () => {
  function draw(isTTY: boolean, steps: [time: number, Progress][]) {
    const written: string[] = [];
    let now = 0;
    const line = createStatusLine({ isTTY, write: (text) => written.push(text) }, () => now);
    for (const [time, progress] of steps) {
      now = time;
      line.show(progress);
    }
    line.clear();
    return written.map((text) => text.replace('\r\u001b[K', ''));
  }
  const chart = (current: number) => ({ text: 'Checking chart', current, total: 40 });

  test('is emitted for each file', async () => {
    const { events } = await run(makeTempDir({ 'a.yaml': CURRENT, 'b.sh': '' }));
    expect(events).toContainEqual({ type: 'progress', text: 'Reading file', current: 2, total: 2 });
  });

  test('is drawn on a terminal once the run is long, and is then cleared', () => {
    vi.stubEnv('TERM', 'xterm');
    const steps: Parameters<typeof draw>[1] = [
      [10, chart(1)],
      [500, chart(2)],
      [510, chart(3)],
      [520, { text: 'Writing' }],
    ];
    expect(draw(true, steps)).toEqual(['Checking chart 2 of 40…', 'Writing…', '']);
    expect([draw(false, steps), draw(true, steps.slice(0, 1))]).toEqual([[], []]);
  });
});

import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { loadAll } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { API_REMOVALS } from '../../../src/catalog/api-lifetimes.ts';
import { hasApi, STABLE_APIS } from '../../../src/manifests/helm/capabilities.ts';
import { meetsVersionConstraint } from '../../../src/manifests/helm/go-template/version-constraint.ts';
import { useComponent } from '../../lab/component.ts';
import { startControlPlane } from '../../lab/control-plane.ts';
import { getLabBinary, HELMS } from '../../lab/programs.ts';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir, readAllFiles } from '../../support/folders.ts';
import { CASES, CHART_YAML, formatBudget, formatIngress, formatWorkload } from './cases.ts';
import { upgradeRendering } from './support.ts';

const makeChart = (files: Record<string, string>) => makeTempDir({ 'Chart.yaml': CHART_YAML, ...files });

async function renderChart(helm: string, folder: string, values: object = {}) {
  const args = ['template', 'r', folder, '--kube-version=1.34.0', '--values=-'];
  return (await execa(helm, args, { input: JSON.stringify(values), stripFinalNewline: false })).stdout;
}

async function upgradeWith(helm: string, folder: string) {
  const { exitCode, stdout } = await kubeusher(folder, ['upgrade', '.', '--to=1.34', '--write', '--json'], {
    PATH: dirname(helm),
  });
  const { findings, changed } = JSON.parse(stdout);
  return { exitCode, changed, problems: findings.filter(({ severity }) => severity !== 'info') };
}

describe('with helm 3 and a real 1.34 server', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const readObjects = (text: string) =>
    JSON.parse(
      JSON.stringify(loadAll(text).filter(Boolean), (key, value) =>
        value === null || key === 'stringData' ? undefined : value,
      ),
    );

  test.each(Object.entries(CASES))(
    '%s renders as the upgraded original, and is accepted',
    async (_, { files, values = [] }) => {
      const helm = getLabBinary('helm-3', 'helm');
      const [original, edited] = [makeChart(files), makeChart(files)];
      const { exitCode, problems } = await upgradeWith(helm, edited);
      expect([exitCode, problems.filter(({ id }) => id !== 'values-not-converted')]).toEqual([0, []]);
      for (const set of [{}, ...values]) {
        const items = readObjects(await renderChart(helm, edited, set));
        expect(items).toEqual(readObjects(upgradeRendering(await renderChart(helm, original, set))));
        await lab().kubectl(['create', '--dry-run=server', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
      }
    },
  );
});

describe.each([3, 4] as const)('helm %i', (major) => {
  const lab = useComponent('helm', () => ({ helm: getLabBinary(HELMS[major], 'helm') }));
  test('an edit that renders differently is not made, even in a template that is off by default', async () => {
    const paths =
      '              serviceName: a\n              servicePort: 80\n{{ .Files.Get "paths.txt" | indent 10 }}';
    const folder = makeChart({
      'values.yaml': 'enabled: false\n',
      'paths.txt': '- backend: {serviceName: b, servicePort: 80}',
      'templates/a.yaml': `{{- if .Values.enabled }}\n${formatIngress('apiVersion: extensions/v1beta1', paths)}{{- end }}\n`,
      'templates/b.yaml': formatBudget('apiVersion: policy/v1beta1'),
    });
    const message = expect.stringContaining('helm shows that spec.rules.0.http.paths.1.backend');
    expect(await upgradeWith(lab().helm, folder)).toMatchObject({
      exitCode: 1,
      changed: ['templates/b.yaml'],
      problems: [{ id: 'template-outdated', file: 'templates/a.yaml', line: 2, message }],
    });
  });

  test("a subchart's helper is edited, and its parent is checked with that edit", async () => {
    const folder = makeChart({
      'charts/lib/Chart.yaml': `${CHART_YAML.replace('shop', 'lib')}type: library\n`,
      'charts/lib/templates/_h.tpl': `{{ define "web" }}\n${formatWorkload('extensions/v1beta1 Deployment', '')}{{ end }}`,
      'templates/a.yaml': '{{ include "web" . }}',
    });
    expect(await upgradeWith(lab().helm, folder)).toEqual({
      exitCode: 0,
      changed: ['charts/lib/templates/_h.tpl'],
      problems: [],
    });
  });

  test('an old version that a subchart gets from its parent is an error', async () => {
    const folder = makeChart({
      'charts/db/Chart.yaml': CHART_YAML.replace('shop', 'db'),
      'charts/db/templates/a.yaml': formatBudget('apiVersion: {{ include "v" . }}'),
      'templates/_h.tpl': '{{ define "v" }}policy/v1beta1{{ end }}',
    });
    const { exitCode, problems } = await upgradeWith(lab().helm, folder);
    expect([exitCode, problems[0].message]).toEqual([
      1,
      expect.stringContaining('dependency db renders policy/v1beta1'),
    ]);
  });

  test('an old version that only the rendering shows is an error', async () => {
    const folder = makeChart({
      'templates/a.yaml': formatBudget('apiVersion: {{ list "policy" "v1beta1" | join "/" }}'),
    });
    expect(await upgradeWith(lab().helm, folder)).toMatchObject({
      exitCode: 1,
      problems: [{ id: 'template-outdated', file: 'templates/a.yaml' }],
    });
  });

  test.each([
    ['apiVersion: policy/v1beta1', 1],
    ['apiVersion: policy/{{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}v1beta1{{ else }}v1{{ end }}', 0],
    [
      'apiVersion: policy/{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}v1{{ else }}v1beta1{{ end }}',
      0,
    ],
  ])('a packaged dependency with %s is judged as the target would get it', async (header, exitCode) => {
    const folder = makeChart({
      'Chart.yaml': `${CHART_YAML}dependencies:\n  - {name: db, version: 1.0.0}\n  - {name: absent, version: 1.0.0}\n`,
      'values.yaml': '',
      'db/Chart.yaml': CHART_YAML.replace('shop', 'db'),
      'db/templates/a.yaml': formatBudget(header),
    });
    await execa(lab().helm, ['package', 'db', '--destination=charts'], { cwd: folder });
    rmSync(join(folder, 'db'), { recursive: true });
    const before = readAllFiles(folder);
    const problems = exitCode === 0 ? [] : [{ file: 'Chart.yaml', message: expect.stringContaining('dependency db') }];
    expect(await upgradeWith(lab().helm, folder)).toMatchObject({ exitCode, problems });
    expect(readAllFiles(folder)).toEqual(before);
  });

  test("an API that helm's own list lacks counts as served", async () => {
    const version = '{{ if .Capabilities.APIVersions.Has "apiregistration.k8s.io/v1" }}v1{{ else }}v1beta1{{ end }}';
    const folder = makeChart({
      'templates/a.yaml': `apiVersion: apiregistration.k8s.io/${version}\nkind: APIService\n`,
    });
    expect(await upgradeWith(lab().helm, folder)).toEqual({ exitCode: 0, changed: [], problems: [] });
  });

  test('a manifest that a template reads from a file is upgraded as a file', async () => {
    const folder = makeChart({
      'files/a.yaml': formatBudget('apiVersion: policy/v1beta1'),
      'templates/a.yaml': '{{ .Files.Get "files/a.yaml" }}',
    });
    expect(await upgradeWith(lab().helm, folder)).toEqual({ exitCode: 0, changed: ['files/a.yaml'], problems: [] });
  });

  test('a chart that helm cannot render is edited, with a warning', async () => {
    const folder = makeChart({
      'templates/a.yaml': `${formatBudget('apiVersion: policy/v1beta1')}# {{ required "Set a." .Values.a }}\n`,
    });
    expect(await upgradeWith(lab().helm, folder)).toMatchObject({
      exitCode: 0,
      changed: ['templates/a.yaml'],
      problems: [{ id: 'chart-not-rendered', message: expect.stringContaining('Set a') }],
    });
  });

  test('semverCompare gives the same answers', async () => {
    const bounds = ['1', '1.21', '1.21-0', '1.21.0', '1.21.0-0', 'v1.21.3', '1.x', '1.21.x'];
    const constraints = [
      ...['', '=', '!=', '<', '<=', '> ', '>=', '~', '^'].flatMap((operator) =>
        bounds.map((bound) => operator + bound),
      ),
      ...['>=1.4-0, <1.21-0', '>1.20 <1.22', '<1.10 || >=1.22', '1.20 - 1.21', '*'],
    ];
    const pairs = constraints.flatMap((constraint) =>
      ['v1.20.0', 'v1.21.0', '1.21.3', 'v1.34.0'].map((version) => [constraint, version]),
    );
    const template = pairs.map(
      ([constraint, version]) => `"${constraint} ${version}": {{ semverCompare "${constraint}" "${version}" }}`,
    );
    const [answers] = loadAll(await renderChart(lab().helm, makeChart({ 'templates/a.yaml': template.join('\n') })));
    expect(Object.fromEntries(pairs.map(([a, b]) => [`${a} ${b}`, meetsVersionConstraint(a, b)]))).toEqual(answers);
  });
});

describe.each([23, 25, 34] as const)('a real 1.%i server', (minor) => {
  const lab = useComponent('the API server', () => startControlPlane(minor));

  test('has the APIs that a template is told it has', async () => {
    const old = API_REMOVALS.flatMap(([versions, kinds, removedIn]) =>
      // The catalog does not say when a beta began, so those that are newer than the server are left out.
      removedIn > 27 && minor < 26
        ? []
        : versions.split(' ').flatMap((version) => kinds.split(' ').map((kind) => `${version}/${kind}`)),
    );
    const served = new Set<string>();
    for (const version of (await lab().kubectl(['api-versions'])).split('\n').filter((name) => name !== 'v1')) {
      const { resources } = JSON.parse(await lab().kubectl(['get', '--raw', `/apis/${version}`]));
      for (const { kind } of resources) served.add(version).add(`${version}/${kind}`);
    }
    const names = [...old, ...old.map(dirname), ...STABLE_APIS];
    expect([...new Set(names)].filter((name) => hasApi(name, { minor }) !== served.has(name))).toEqual([]);
  });
});

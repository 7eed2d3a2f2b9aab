import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startServer } from '../charts/server.ts';
import { useComponent } from '../lab/component.ts';
import { getLabBinary, HELMS } from '../lab/programs.ts';
import { ENFORCE, listErrorFindings } from '../lab/shared-cluster.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';

const REPOSITORY = 'https://charts.example.com';
const OCI = 'oci://registry.example.com/team/app';

const buildChart = (version: string, folder = 'app') => ({
  [`${folder}/Chart.yaml`]: stringify({ apiVersion: 'v2', name: 'app', version }),
  [`${folder}/values.schema.json`]: JSON.stringify({ properties: { size: { type: 'integer' } } }),
  [`${folder}/templates/settings.yaml`]: stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: '{{ .Release.Name }}' },
    data: { about: '{{ .Chart.Version }}, size {{ .Values.size }}' },
  }),
});

describe.each([3, 4] as const)("a user's charts, with helm %i", (helm) => {
  const lab = useComponent('the API server', async () => {
    const scratch = mkdtempSync(join(tmpdir(), 'kubeusher-charts-'));
    const downloads = ['1.0.0', '1.1.0'].flatMap((version) => {
      writeFiles(scratch, buildChart(version));
      execFileSync(getLabBinary(HELMS[3], 'helm'), ['package', 'app'], { cwd: scratch, stdio: 'pipe' });
      const [file, chart] = [join(scratch, `app-${version}.tgz`), { name: 'app', version }];
      return [`${REPOSITORY}/app-${version}.tgz`, OCI].map((url) => ({ url, file, chart }));
    });
    const server = await startServer(scratch, 34, helm, downloads);
    return { ...server, stop: () => server.stop().then(() => rmSync(scratch, { recursive: true })) };
  });
  const makeFolder = (charts: object[], files = {}) => {
    const path = makeTempDir({ 'kubeusher.yaml': stringify({ distro: 'existing', charts }), ...files });
    return { path, run: (...args: string[]) => kubeusher(path, [...args, '--yes', '--json'], lab().env) };
  };
  const readAbout = async (namespace: string, name: string) =>
    (await lab().api.get(`/api/v1/namespaces/${namespace}/configmaps/${name}`))?.data.about;

  test('are installed from a repository, an OCI address and a path, locked, and pruned', {
    timeout: 600_000,
  }, async () => {
    const { path, run } = makeFolder(
      [
        {
          name: 'a',
          chart: 'app',
          repository: REPOSITORY,
          namespace: 'team',
          podSecurity: 'baseline',
          values: { size: 1 },
        },
        { name: 'b', chart: OCI, values: 'b.yaml' },
        { name: 'c', chart: 'charts/app', values: { size: 3 } },
      ],
      { 'b.yaml': 'size: 2', ...buildChart('0.1.0', 'charts/app') },
    );
    const readAll = async () => [
      await readAbout('team', 'a'),
      await readAbout('default', 'b'),
      await readAbout('default', 'c'),
    ];
    expect(listErrorFindings(await run('apply'))).toEqual([]);
    expect(await readAll()).toEqual(['1.1.0, size 1', '1.1.0, size 2', '0.1.0, size 3']);
    expect((await lab().api.get('/api/v1/namespaces/team')).metadata.labels[ENFORCE]).toBe('baseline');
    expect(parse(read(path, 'kubeusher.lock')).charts).toMatchObject([{ version: '1.1.0' }, { version: '1.1.0' }]);

    const { length } = lab().listWrites();
    expect(listErrorFindings(await run('apply'))).toEqual([]);
    expect(lab().listWrites().slice(length)).toEqual([]);

    // The lock decides, although the repository has a newer version. A change to a file on disk is noticed.
    edit(join(path, 'kubeusher.lock'), (text) => text.replace('1.1.0', '1.0.0'));
    writeFiles(path, { 'b.yaml': 'size: 20', ...buildChart('0.2.0', 'charts/app') });
    expect(listErrorFindings(await run('apply'))).toEqual([]);
    expect(await readAll()).toEqual(['1.0.0, size 1', '1.1.0, size 20', '0.2.0, size 3']);

    edit(join(path, 'kubeusher.yaml'), (text) => stringify({ ...parse(text), charts: parse(text).charts.slice(1) }));
    expect(listErrorFindings(await run('apply', '--prune'))).toEqual([]);
    expect(await readAll()).toEqual([undefined, '1.1.0, size 20', '0.2.0, size 3']);
    expect(listErrorFindings(await run('destroy'))).toEqual([]);
    expect(await readAll()).toEqual([undefined, undefined, undefined]);
  });

  test("someone else's release, a refused value and an unknown chart stop apply before any change", {
    timeout: 600_000,
  }, async () => {
    await execa('helm', ['install', 'theirs', 'app', '--repo', REPOSITORY], { env: lab().env, extendEnv: false });
    const { length } = lab().listWrites();
    const first = { name: 'first', chart: OCI, version: '1.0.0' };
    const findErrors = async (chart: object, files = {}) =>
      listErrorFindings(
        await makeFolder([first, { name: 'mine', chart: 'app', repository: REPOSITORY, ...chart }], files).run('apply'),
      );

    expect(await findErrors({ name: 'theirs' })).toMatchObject([{ object: 'Release/theirs' }]);
    expect(await findErrors({ values: { size: 'big' } })).toMatchObject([
      { id: 'chart-unusable', file: 'kubeusher.yaml', line: 10 },
    ]);
    expect(await findErrors({ values: 'v.yaml' }, { 'v.yaml': 'a: 1\nsize: big\n' })).toMatchObject([
      { file: expect.stringMatching(/v\.yaml$/), line: 2 },
    ]);
    expect(await findErrors({ chart: 'ap' })).toMatchObject([{ id: 'chart-unusable', line: 6 }]);
    expect(lab().listWrites().slice(length)).toEqual([]);
  });
});

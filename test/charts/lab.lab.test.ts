// The parts of `npm run lab:charts` that need neither upstream's clones nor a server.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { traefik } from '../../src/addons/traefik.ts';
import { useComponent } from '../lab/component.ts';
import { getLabBinary, HELMS } from '../lab/programs.ts';
import { makeTempDir } from '../support/folders.ts';
import { listCases } from './cases.ts';
import { listReleases } from './releases.ts';
import { Upstream } from './upstream.ts';
import { traceValues } from './values.ts';

const RUN = fileURLToPath(new URL('run.js', import.meta.url));

/** A folder with one repository that has these tags. */
function makeClone(name: string, tags: string[]) {
  const dir = makeTempDir();
  const git = (...args: string[]) => String(execFileSync('git', args, { cwd: dir, input: '' })).trim();
  git('init', '--quiet', ...(name.endsWith('.git') ? ['--bare'] : []), name);
  const object = git('-C', name, 'hash-object', '-w', '--stdin');
  for (const tag of tags) git('-C', name, 'tag', tag, object);
  return dir;
}

describe('the command', () => {
  const run = (cwd: string, ...args: string[]) =>
    execa(process.execPath, [RUN, ...args], { env: { INIT_CWD: cwd }, reject: false });

  test('reports a folder that does not exist', async () => {
    const cwd = makeTempDir();
    const { exitCode, stderr } = await run(cwd, 'clones');
    expect([exitCode, stderr.split('\n')[0]]).toEqual([2, `${join(cwd, 'clones')} is not a folder.`]);
  });

  test('names just the clones that the filter needs and the folder lacks', async () => {
    const dir = makeClone('calico.git', []);
    const { exitCode, stderr } = await run(dir, '.', 'canal', 'cilium');
    expect([exitCode, stderr.split('\n')[0]]).toEqual([2, `${dir} has no git clone of cilium/charts.`]);
  });
});

describe('the releases', () => {
  test.each(['traefik-helm-chart', 'traefik-helm-chart.git', 'traefik/traefik-helm-chart'])(
    'in %s, the nearest patch release stands in for one that is missing',
    (name) => {
      const upstream = new Upstream(makeClone(name, ['v7.1.2', 'v7.1.9', 'v7.1.10-rc1', 'v7.10.10', 'v7.2.0']));
      const nearest = ['7.1.2', '7.1.10', '7.3.0'].map((pinned) => upstream.findNearest('traefik', pinned));
      expect(nearest).toEqual(['7.1.2', '7.1.9', undefined]);
    },
  );

  test('each is installed and upgraded to the next with both majors of helm', () => {
    const versions = traefik.releases.map(({ version }) => version);
    const tags = versions.map((version) => `v${version}`);
    const cases = listCases(listReleases(new Upstream(makeClone('traefik-helm-chart', tags)), 'traefik'));
    const covered = cases.map(({ helm, install, upgrade }) => [
      helm,
      install.release.version,
      upgrade?.release.version,
    ]);
    for (const [index, version] of versions.entries())
      for (const helm of [3, 4]) expect(covered).toContainEqual([helm, version, versions[index - 1]]);
  });
});

describe('the check of values', () => {
  useComponent('helm', () => ({ path: getLabBinary(HELMS[3], 'helm') }));
  const makeChart = (data: string) => ({
    file: makeTempDir({
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'templates/settings.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata:\n${data}`,
    }),
    args: [],
  });

  test('finds each key that makes no difference, also beside one that does', async () => {
    const chart = makeChart('  port: "{{ .Values.web.port }}"\n  {{ if .Values.isOpen }}open: "yes"{{ end }}\n');
    const { unread, reached } = await traceValues(chart, { web: { port: 80, prot: 80 }, isOpen: false, tags: ['a'] });
    expect([unread, reached.map(({ kind }) => kind)]).toEqual([['web.prot', 'tags.0'], ['ConfigMap']]);
  });

  test('refuses to check a chart whose output changes with any key', async () => {
    const chart = makeChart('  sum: "{{ toJson .Values | sha256sum }}"\n');
    await expect(traceValues(chart, { typo: 1 })).rejects.toThrow('proves nothing');
  });
});

import { cpSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { findApiRemoval } from '../../../src/catalog/api-lifetimes.ts';
import { ManifestFile } from '../../../src/manifests/edit/manifest-file.ts';
import { listDifferences, readDocumentValue } from '../../../src/manifests/helm/compare.ts';
import { useComponent } from '../../lab/component.ts';
import { startControlPlane } from '../../lab/control-plane.ts';
import { getLabBinary } from '../../lab/programs.ts';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir } from '../../support/folders.ts';
import { upgradeRendering } from './support.ts';

/** A checkout of github.com/helm/charts. docs/upgrade-helm.md has the figures that this test prints. */
const CHECKOUT = process.env.KUBEUSHER_PUBLIC_CHARTS ?? '';

const listObjects = (text: string) => new ManifestFile({ path: '', text }).objects;
const isOld = ({ apiVersion, kind }) => findApiRemoval(apiVersion, kind, 34) !== undefined;
const readValues = (text: string) => text.split(/^---\n/m).map(readDocumentValue);

describe.skipIf(CHECKOUT === '')('the public charts in KUBEUSHER_PUBLIC_CHARTS', () => {
  const lab = useComponent('the API server', () =>
    startControlPlane(34, [], undefined, { helm: 3, hasRealCharts: true }),
  );

  test('at least 80% of those that render a removed API are repaired, and none renders wrongly', {
    timeout: 3_600_000,
  }, async () => {
    const helm = getLabBinary('helm-3', 'helm');
    const run = (program: string, args: string[], input = '') =>
      execa(program, args, { env: lab().env, extendEnv: false, reject: false, input, stripFinalNewline: false });
    const render = (chart: string, ...flags: string[]) =>
      run('helm', ['template', 'r', chart, '--kube-version=1.34.0', ...flags]);
    const charts = ['stable', 'incubator']
      .flatMap((group) => readdirSync(join(CHECKOUT, group)).map((name) => join(group, name)))
      .filter((name) => existsSync(join(CHECKOUT, name, 'Chart.yaml')));
    const work = makeTempDir();
    const results = { rendered: 0, old: 0, repaired: 0, wrong: [], incomplete: [], refused: {}, silent: [] };
    for (const name of charts) {
      const [original, copy] = [join(CHECKOUT, name), join(work, name)];
      const before = await render(original);
      if (before.failed) continue;
      results.rendered++;
      if (!listObjects(before.stdout).some(isOld)) continue;
      results.old++;
      cpSync(original, copy, { recursive: true, dereference: true });
      const { exitCode } = await kubeusher(work, ['upgrade', name, '--to=1.34', '--write'], { PATH: dirname(helm) });
      const [after, again] = await Promise.all([render(copy), render(original)]);

      const [expected, varied] = [before, again].map(({ stdout }) => readValues(upgradeRendering(stdout)));
      const random = listDifferences(expected, varied).map(String);
      const differs = (text: string) =>
        listDifferences(expected, readValues(text)).some((path) => !random.includes(String(path)));
      const isStillOld = listObjects(after.stdout).some(isOld);
      if (after.failed || differs(upgradeRendering(after.stdout))) results.wrong.push(name);
      else if (!isStillOld && differs(after.stdout)) results.incomplete.push(name);

      // With --validate, helm takes its capabilities from the server.
      const live = await render(copy, '--validate');
      const text = live.failed ? after.stdout : live.stdout;
      const namespaces = new Set(listObjects(text).flatMap(({ namespace }) => namespace ?? []));
      for (const namespace of namespaces) await lab().attempt(['create', 'namespace', namespace]);
      const { stderr } = await run('kubectl', ['apply', '--dry-run=server', '--filename=-'], text);
      const errors = stderr
        .split('\n')
        .filter((line) => /error|invalid|mapping not found/i.test(line) && !/^Warning/.test(line));
      if (errors.length === 0) results.repaired++;
      else results.refused[name] = errors.map((line) => line.slice(0, 400));
      if (exitCode === 0 && listObjects(text).some(isOld)) results.silent.push(name);
    }
    console.log(JSON.stringify(results, null, 2));
    expect(results).toMatchObject({ wrong: [], silent: [] });
    expect(results.repaired / results.old).toBeGreaterThanOrEqual(0.8);
  });
});

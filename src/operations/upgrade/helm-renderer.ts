import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { dump, FAILSAFE_SCHEMA, load } from 'js-yaml';
import type { Host } from '../../host/host.ts';
import { hasApi, STABLE_APIS } from '../../manifests/helm/capabilities.ts';
import type { HelmOutput, HelmRenderer } from '../../manifests/helm/check-rendering.ts';
import { getErrorMessage, InterruptedError } from '../../model/errors.ts';
import { getListAt, getValueAt, isMap } from '../../model/spec.ts';
import { groupBy } from '../../util/group-by.ts';

const TIME_LIMIT_MS = 60_000;

export interface HelmContext {
  host: Host;
  signal: AbortSignal;
  minor: number;
  /** The new texts of files that are not templates, which a template may read. */
  otherTexts: ReadonlyMap<string, string>;
}

/**
 * Without a cluster, helm claims to have every API that was ever built in, and no flag takes one away. So the copy asks
 * for another name instead. It has the same length, which keeps an archive valid.
 */
function hideUnservedApis(text: string, minor: number): string {
  return text.replace(/(?<=\.Has\s+")[^"\n]+(?=")/g, (name) =>
    hasApi(name, { minor }) === false ? 'x'.repeat(name.length) : name,
  );
}

/** helm refuses a chart whose dependencies are not downloaded, or that excludes the version. Neither affects an edit. */
function relaxRequirements(file: string, subcharts: readonly string[]): void {
  const settings = existsSync(file)
    ? load(readFileSync(file, 'utf8'), { schema: FAILSAFE_SCHEMA, json: true })
    : undefined;
  const wanted = getListAt(settings, 'dependencies');
  const dependencies = wanted.filter((entry) =>
    subcharts.some((name) => name.replace(/-v?\d.*\.tgz$/, '') === getValueAt(entry, 'name')),
  );
  if (!isMap(settings) || (dependencies.length === wanted.length && settings.kubeVersion === undefined)) return;
  writeFileSync(
    file,
    dump({ ...settings, kubeVersion: undefined, dependencies }, { schema: FAILSAFE_SCHEMA, skipInvalid: true }),
  );
}

function copyChart(folder: string, copy: string, texts: ReadonlyMap<string, string>, minor: number): void {
  const filter = (path: string): boolean => existsSync(path) && !/^(\.git|node_modules)$/.test(basename(path));
  cpSync(folder, copy, { recursive: true, dereference: true, filter });
  for (const [path, text] of texts) {
    const inner = relative(folder, path);
    if (!inner.startsWith('..')) writeFileSync(join(copy, inner), text);
  }
  for (const entry of readdirSync(copy, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const isArchive = /^charts\/.*\.tgz$/.test(relative(copy, path));
    if (!entry.isFile() || !(isArchive || /(^|\/)templates\//.test(relative(copy, path)))) continue;
    const text = (isArchive ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString('latin1');
    const changed = hideUnservedApis(text, minor);
    if (changed !== text) writeFileSync(path, isArchive ? gzipSync(Buffer.from(changed, 'latin1')) : changed, 'latin1');
  }
  const subcharts = existsSync(join(copy, 'charts')) ? readdirSync(join(copy, 'charts')) : [];
  for (const name of ['Chart.yaml', 'requirements.yaml']) relaxRequirements(join(copy, name), subcharts);
}

function buildValues(switches: readonly (readonly string[])[]): object | true {
  if (switches.some((keys) => keys.length === 0)) return true;
  const groups = [...groupBy(switches, ([first = '']) => first)];
  return Object.fromEntries(groups.map(([key, own]) => [key, buildValues(own.map((keys) => keys.slice(1)))]));
}

export async function isHelmInstalled(host: Host, signal: AbortSignal): Promise<boolean> {
  const { exitCode, stdout } = await host.run({ argv: ['helm', 'version', '--short'] }, { signal });
  return exitCode === 0 && /^v[3-9]\./.test(stdout);
}

/** Renders a private copy of the chart, as a cluster of this minor would get it. No cluster is contacted. */
export function createHelmRenderer(folder: string, { host, signal, minor, otherTexts }: HelmContext): HelmRenderer {
  const served = STABLE_APIS.filter((name) => hasApi(name, { minor }));
  return async (texts, switches): Promise<HelmOutput> => {
    const work = mkdtempSync(join(tmpdir(), 'kubeusher-'));
    try {
      copyChart(folder, join(work, 'chart'), new Map([...otherTexts, ...texts]), minor);
      const argv = [
        'helm',
        'template',
        'release',
        './chart',
        `--kube-version=1.${minor}.0`,
        `--api-versions=${served}`,
        '--values=-',
      ];
      const { exitCode, stdout, stderr } = await host.run(
        { argv },
        {
          cwd: work,
          input: JSON.stringify(buildValues(switches)),
          signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
        },
      );
      if (signal.aborted) throw new InterruptedError();
      if (exitCode === 0) return { manifests: stdout };
      return { failure: /^Error: (.{1,300})/m.exec(stderr)?.[1]?.replace(/\.?\s*$/, '') ?? 'it did not finish' };
    } catch (error) {
      if (error instanceof InterruptedError) throw error;
      return { failure: getErrorMessage(error).split('\n')[0] ?? '' };
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  };
}

import { createHash } from 'node:crypto';
import { readdirSync, type Stats, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CORE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { InputError } from '../../model/errors.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { type ChartValues, isMap, isRemoteChart, type Spec } from '../../model/spec.ts';
import { isYaml } from '../../plan/edits/edited-file.ts';
import type { UserFiles } from '../../plan/input.ts';
import { makeUnreadableError, readFileBytes, readTextFile } from '../../spec/text-file.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';

const MAX_CHART_FILES = 10_000;
/** kubeusher and git change these without changing the chart, which may be the folder itself. */
const NOT_IN_CHARTS = ['.git', LOCAL_DIR.replace(/\/.*/, '')];

function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw makeUnreadableError(path, error);
  }
}

/** Helm follows symbolic links, so this does too. The limit also ends a loop of them. */
export function listChartFiles(chart: string): string[] {
  const [files, paths] = [[] as string[], ['']];
  for (const path of paths) {
    const stats = statIfPresent(join(chart, path));
    if (stats?.isFile()) files.push(path);
    if (!stats?.isDirectory()) continue;
    const names = readdirSync(join(chart, path)).filter((name) => !NOT_IN_CHARTS.includes(name));
    if (paths.push(...names.sort().map((name) => join(path, name))) > MAX_CHART_FILES)
      throw new Error(`it has more than the limit of ${MAX_CHART_FILES} files`);
  }
  return files;
}

function hashChart(chart: string): string | null {
  const stats = statIfPresent(chart);
  if (stats === undefined || (stats.isDirectory() && statIfPresent(join(chart, 'Chart.yaml')) === undefined))
    return null;
  try {
    const hash = createHash('sha256');
    for (const file of listChartFiles(chart)) hash.update(`\0${file}\0`).update(readFileBytes(join(chart, file)));
    return hash.digest('hex');
  } catch (error) {
    throw makeUnreadableError(chart, error);
  }
}

/** Parses the text as helm does, for which the last of two equal keys wins. */
function parseDocuments(text: string, file: string): unknown[] {
  try {
    return loadAll(text, null, { schema: CORE_SCHEMA, json: true });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's own words may quote a password.
    const fix = 'Check the indentation, brackets and quotes on this line and the one before.';
    throw new InputError('invalid-yaml', 'This is not valid YAML.', fix, { file, line: (error.mark?.line ?? 0) + 1 });
  }
}

function readValues(file: string): object | null {
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  if (text === null) return null;
  const [values, ...others] = parseDocuments(text, file);
  if (others.length === 0 && (values == null || isMap(values))) return values ?? {};
  throw new InputError('invalid-yaml', 'This is not a values file.', 'Write keys with values.', { file, line: 1 });
}

function readNodeFile(file: string): string | null {
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  // A secret is filled into YAML as a string, which takes a file that can be parsed.
  if (text !== null && isYaml(file) && hasReferences(text)) parseDocuments(text, file);
  return text;
}

export function listValuesFiles({ addons = {}, charts = [] }: Spec): string[] {
  return [...Object.values(addons), ...charts].flatMap(({ values }) => (typeof values === 'string' ? values : []));
}

/** Reads the local charts, the values files, the mounted folders and the nodes' files that the spec names. */
export function readUserFiles(folder: string, spec: Spec): UserFiles {
  const readEach = <T>(paths: readonly string[], read: (path: string) => T): Map<string, T> =>
    new Map(paths.map((path) => [path, read(resolve(folder, path))]));
  return {
    chartDigests: readEach(spec.charts?.flatMap((chart) => (isRemoteChart(chart) ? [] : chart.chart)) ?? [], hashChart),
    values: readEach(listValuesFiles(spec), readValues),
    mountIsFile: readEach(
      spec.mounts?.map(({ path }) => path) ?? [],
      (path) => statIfPresent(path)?.isDirectory() === false,
    ),
    nodeFiles: readEach(spec.files?.map(({ from }) => from) ?? [], readNodeFile),
  };
}

/** Returns the spec with `mapPath` applied to the paths of its manifests, charts, values files, mounts and files. */
export function mapUserPaths(spec: Spec, mapPath: (path: string) => string): Spec {
  const { manifests, addons, charts, mounts, files } = spec;
  const mapValues = <T extends { values?: ChartValues }>(owner: T): T =>
    typeof owner.values === 'string' ? { ...owner, values: mapPath(owner.values) } : owner;
  return {
    ...spec,
    ...(manifests && { manifests: manifests.map(mapPath) }),
    ...(addons && {
      addons: Object.fromEntries(Object.entries(addons).map(([name, settings]) => [name, mapValues(settings)])),
    }),
    ...(charts && {
      charts: charts.map((chart) =>
        mapValues(isRemoteChart(chart) ? chart : { ...chart, chart: mapPath(chart.chart) }),
      ),
    }),
    ...(mounts && { mounts: mounts.map((mount) => ({ ...mount, path: mapPath(mount.path) })) }),
    ...(files && { files: files.map((file) => ({ ...file, from: mapPath(file.from) })) }),
  };
}

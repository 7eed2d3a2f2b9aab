import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { getLabBinary, HELMS } from '../lab/programs.ts';
import { type Api, formatGroupPath, formatName } from './api.ts';
import { CRDS_PATH, parseObjects } from './objects.ts';

type Path = (string | number)[];

/** A chart's archive or folder, and helm's arguments for it besides the values. */
export interface Rendering {
  file: string;
  args: string[];
}

function listLeaves(value: unknown, path: Path = []): Path[] {
  // An empty map sets nothing, while an empty list replaces the chart's.
  if (typeof value !== 'object' || value === null || isDeepStrictEqual(value, [])) return [path];
  return Object.entries(value).flatMap(([key, inner]) =>
    listLeaves(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

function changeLeaf(values: object, path: Path) {
  const copy = JSON.parse(JSON.stringify(values));
  const [parent, key] = [path.slice(0, -1).reduce((value, key) => value[key], copy), path.at(-1)];
  const old = parent[key];
  if (typeof old === 'boolean') parent[key] = !old;
  else if (typeof old === 'string') parent[key] = `${old}x`;
  else if (typeof old === 'number' || old === null) parent[key] = old + 1;
  else parent[key] = [{ x: 'x' }];
  return copy;
}

async function render({ file, args }: Rendering, values: object, ...extraArgs: string[]) {
  const all = ['template', 'lab', file, '--values=-', '--skip-tests', ...args, ...extraArgs];
  const { stdout } = await execa(getLabBinary(HELMS[3], 'helm'), all, { input: JSON.stringify(values) });
  // Cilium's chart makes new keys each time.
  return parseObjects(stdout.replaceAll(/LS0tLS1CRUdJT[\w+/=]+/g, 'a2V5'));
}

/**
 * Changes each value in turn and renders the chart again. Returns the keys whose change has no effect, and the objects
 * that the others go into.
 */
export async function traceValues(chart: Rendering, values: object) {
  const baseline = await render(chart, values);
  // A changed value need not be one that the chart's schema allows.
  const renderChanged = (changed: object) => render(chart, changed, '--skip-schema-validation');
  if (!isDeepStrictEqual(baseline, await renderChanged({ ...values, noSuchKey: 1 })))
    throw new Error(
      'The chart renders differently even for a key that it cannot know, so a difference proves nothing.',
    );

  const unread: string[] = [];
  const reached = new Set<object>();
  for (const path of listLeaves(values)) {
    // A template that refuses the changed value has read it.
    const changed = await renderChanged(changeLeaf(values, path)).catch((error) => {
      if (!/execution error|error calling|wrong type|YAML parse error/.test(error.stderr)) throw error;
    });
    if (isDeepStrictEqual(baseline, changed)) unread.push(path.join('.'));
    for (const object of baseline)
      if (changed?.every((other) => !isDeepStrictEqual(object, other))) reached.add(object);
  }
  return { unread, reached: [...reached] };
}

/** Creates the CRD under a unique group, so that the CRDs of all releases fit into one server. */
async function createCrdCopy(api: Api, { spec }, version: string) {
  const group = `lab-${randomBytes(4).toString('hex')}.example.com`;
  const crd = { metadata: { name: `${spec.names.plural}.${group}` }, spec: { ...spec, group } };
  await api.send('POST', CRDS_PATH, crd);
  const apiVersion = `${group}/${version}`;
  while ((await api.get(formatGroupPath(apiVersion))) === undefined) await sleep(200);
  return apiVersion;
}

/**
 * A chart copies some values unchanged, so only the API server can validate them. Returns its errors about unknown
 * fields and invalid values. Objects of an API that it no longer serves are skipped.
 */
export async function validateStrictly(api: Api, objects: readonly object[], crds: readonly object[]) {
  const problems: string[] = [];
  for (const object of objects) {
    const [group, version] = object.apiVersion.split('/');
    const crd = crds.find(({ spec }) => spec.group === group && spec.names.kind === object.kind);
    const apiVersion = crd ? await createCrdCopy(api, crd, version) : object.apiVersion;
    const served = (await api.get(formatGroupPath(apiVersion)))?.resources ?? [];
    const type = served.find(({ name, kind }) => kind === object.kind && !name.includes('/'));
    if (type === undefined) {
      if (/\..*(?<!\.k8s\.io)$/.test(group)) problems.push(`${object.kind} has no CRD`);
      continue;
    }
    const path = `${formatGroupPath(apiVersion)}${type.namespaced ? '/namespaces/kube-system' : ''}/${type.name}`;
    const sent = { ...object, apiVersion, metadata: { ...object.metadata, namespace: undefined } };
    const send = (mode: string) => api.attempt('POST', `${path}?dryRun=All&fieldValidation=${mode}`, sent);
    // An unknown field ends the strict request before the values are validated.
    const [strict, lenient] = [await send('Strict'), await send('Ignore')];
    const messages = [
      ...(strict.body.message?.match(/unknown field "[^"]+"/g) ?? []),
      ...(lenient.code >= 300 ? [lenient.body.message] : []),
    ];
    problems.push(...messages.map((problem) => `${object.kind} ${formatName(object)}: ${problem}`));
  }
  return problems;
}

/** Lists the problems with these values for this chart. */
export async function checkValues(api: Api, chart: Rendering, values: object, crds: readonly object[]) {
  const { unread, reached } = await traceValues(chart, values);
  const invalid = await validateStrictly(api, reached, crds);
  // Some charts set unknown fields themselves.
  const chartProblems = invalid.length === 0 ? [] : await validateStrictly(api, await render(chart, {}), crds);
  return [
    ...unread.map((key) => `the chart does not read ${key}`),
    ...invalid.filter((problem) => !chartProblems.includes(problem)),
  ];
}

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { parse } from 'yaml';
import type { Plan } from '../../src/model/plan.ts';
import { getLabBinary, MINORS } from '../lab/programs.ts';
import { writeFiles } from '../support/folders.ts';
import type { Api } from './api.ts';
import { parseObjects, readChartCrds } from './objects.ts';
import type { Release } from './releases.ts';
import { DISTROS, makeSpec, planWith } from './specs.ts';
import type { Download } from './upstream.ts';
import { checkValues, validateStrictly } from './values.ts';

const DUAL_STACK = { podCidr: ['10.244.0.0/16', 'fd00:42::/56'] };

/** Lists one plan for each distinct set of files that the distributions get at either end of the release's range. */
function listVariants(release: Release, prefix: string) {
  const variants = new Map<string, { name: string; planned: Plan; files: Record<string, string> }>();
  for (const minor of [release.from, release.to])
    for (const [distro, network] of [...DISTROS.map((distro) => [distro]), ['kind', DUAL_STACK]]) {
      const planned = planWith(release, {
        ...makeSpec(release, distro, minor),
        ...(network && minor >= 25 && { network }),
      });
      const matching = planned?.files.filter(({ path }) => path.startsWith(prefix)) ?? [];
      const files = Object.fromEntries(matching.map(({ path, text }) => [path, text]));
      if (matching.length > 0) variants.set(JSON.stringify(files), { name: `${distro} 1.${minor}`, planned, files });
    }
  if (variants.size === 0) throw new Error(`No plan has a file ${prefix}`);
  return [...variants.values()];
}

/** Lists the problems with the values that kubeusher generates for this release of a chart. */
export async function checkChartValues(api: Api, release: Release, downloads: readonly Download[]) {
  const [{ file, chart }] = downloads;
  const path = `helm/${chart.name}.values.yaml`;
  const crds = await readChartCrds(downloads);
  const problems: string[] = [];
  for (const { name, planned, files } of listVariants(release, path)) {
    const { minor } = planned.cluster.release;
    // Charts ask for the kind IngressClass by name, which helm knows only from a server.
    const classes =
      minor >= 18 ? [`--api-versions=networking.k8s.io/${minor >= 19 ? 'v1' : 'v1beta1'}/IngressClass`] : [];
    const rendering = { file, args: [`--kube-version=1.${minor}.0`, ...classes] };
    const variantProblems = await checkValues(api, rendering, parse(files[path], { version: '1.1' }), crds);
    problems.push(...variantProblems.map((problem) => `${name}: ${problem}`));
  }
  return problems;
}

async function kustomize(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'case-'));
  try {
    writeFiles(folder, files);
    const args = ['kustomize', 'kustomize/canal'];
    return parseObjects((await execa(getLabBinary(MINORS[34], 'kubectl'), args, { cwd: folder })).stdout);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Lists the problems with Canal's patches. A key of its ConfigMap counts as read if upstream's manifest has it. */
export async function checkCanalPatches(api: Api, release: Release, [{ url, file }]: readonly Download[]) {
  const manifest = readFileSync(file, 'utf8');
  const originals = parseObjects(manifest);
  const problems: string[] = [];
  for (const { name, files } of listVariants(release, 'kustomize/canal/')) {
    const local = Object.entries(files).map(([path, text]) => [path, text.replace(url, 'upstream.yaml')]);
    const objects = await kustomize({ ...Object.fromEntries(local), 'kustomize/canal/upstream.yaml': manifest });
    const patched = objects.filter((object) => !originals.some((original) => isDeepStrictEqual(original, object)));
    const known = originals.flatMap(({ data = {} }) => Object.keys(data));
    const unknown = patched.flatMap(({ data = {} }) => Object.keys(data)).filter((key) => !known.includes(key));
    const variantProblems = [
      ...(patched.length === 0 ? ['the patches change nothing'] : []),
      ...unknown.map((key) => `the manifest does not read ${key}`),
      ...(await validateStrictly(api, patched, [])),
    ];
    problems.push(...variantProblems.map((problem) => `${name}: ${problem}`));
  }
  return problems;
}

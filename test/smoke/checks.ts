import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parse, parseDocument, stringify } from 'yaml';
import type { Facts, InstalledCluster } from '../../src/model/facts.ts';
import type { Finding } from '../../src/model/finding.ts';
import { LOCAL } from '../../src/model/spec.ts';
import { readAllFiles } from '../support/folders.ts';
import type { SmokeOptions } from './options.ts';
import { buildPageManifest } from './page.ts';

export const CLUSTER_NAME = 'smoke';
const PAGE_FILE = 'page.yaml';
const INGRESS_TRIES = 40;
/** These steps only wait, and so run every time. */
const WAIT_STEPS = ['nodes', 'workloads'];

export interface Output {
  findings: Finding[];
  steps: { id: string; title: string; state: string }[];
  ingressUrl?: string;
}

/** The commands that the checks run. Tests replace them. */
export interface Programs {
  /** Runs a command with `--json`, and throws unless it ends with exit code 0. */
  kubeusher(...args: string[]): Promise<Output & Facts>;
  /** Fetches a URL from that host. If there is no response, `text` is the error message. */
  get(url: string, host: string): Promise<{ hasResponded: boolean; text: string }>;
  pollMs: number;
}

/** Returns the paths of the generated folder and its kubeconfig, which are both in the run's folder. */
export const getRunPaths = (runFolder: string) => ({
  folder: join(runFolder, 'cluster'),
  kubeconfig: join(runFolder, 'kubeconfig'),
});

export class CheckFailedError extends Error {}

/** What a check observed when it passed, or why it was inconclusive. */
export type SmokeCheckResult = { passed: string } | { inconclusive: string };

function listProtections({ selinux, apparmor, firewall }: Facts) {
  const appArmor = apparmor.enabled === null ? null : apparmor.enabled ? 'on' : 'off';
  return Object.entries({ SELinux: selinux.mode, AppArmor: appArmor, firewall });
}

const describeProtections = (facts: Facts) =>
  listProtections(facts)
    .map(([name, state]) => `${name} ${state ?? 'unknown'}`)
    .join(', ');

function readSharedFiles(folder: string) {
  return new Map(Object.entries(readAllFiles(folder)).filter(([path]) => !path.startsWith('.kubeusher/local/')));
}

/** Returns the checks of one run, in order. Each depends on the one before it. */
export function defineChecks(
  { distro, hosts, start, flags }: SmokeOptions,
  runFolder: string,
  { kubeusher, get, pollMs }: Programs,
) {
  const { folder, kubeconfig } = getRunPaths(runFolder);
  // The text is unique to this run, so that neither another server nor an earlier run's pod can serve it.
  const page = `kubeusher smoke ${randomUUID()}`;
  let before: Facts[];
  let applied: Output;

  async function detectAll() {
    const all: Facts[] = [];
    // The hosts are read one at a time, because ssh may ask for a password.
    for (const host of hosts) all.push(await kubeusher('detect', ...(host === LOCAL ? [] : ['--host', host])));
    return all;
  }

  async function detect(): Promise<SmokeCheckResult> {
    before = await detectAll();
    const systems = before.map((facts) => `${facts.os.name} on ${facts.arch}, with ${describeProtections(facts)}`);
    return { passed: systems.join('; ') };
  }

  function prepareFirstGenerate() {
    const [spec, facts] = ['file' in start ? start.file : join(runFolder, 'start.yaml'), join(runFolder, 'facts.json')];
    if ('text' in start) writeFileSync(spec, stringify(parse(start.text)));
    // The default version is chosen now, and has to suit the machine.
    writeFileSync(facts, JSON.stringify(before[0]));
    return ['-f', spec, '-o', folder, '--name', CLUSTER_NAME, ...(hosts[0] === LOCAL ? [] : ['--facts', facts])];
  }

  async function generate(): Promise<SmokeCheckResult> {
    await kubeusher('generate', ...(existsSync(folder) ? ['-f', folder] : prepareFirstGenerate()), ...flags);
    const { release, cni, ingress } = parse(readFileSync(join(folder, 'kubeusher.lock'), 'utf8'));
    writeFileSync(join(folder, PAGE_FILE), buildPageManifest(page, release.minor));
    const file = join(folder, 'kubeusher.yaml');
    const document = parseDocument(readFileSync(file, 'utf8'));
    document.set('manifests', [...new Set([...(document.toJS().manifests ?? []), PAGE_FILE])]);
    writeFileSync(file, document.toString());
    await kubeusher('generate', '-f', folder);
    const version = release.tag ?? `1.${release.minor}`;
    return { passed: `${version}, with the CNI ${cni?.name ?? 'none'} and the ingress ${ingress?.name ?? 'none'}` };
  }

  async function apply(): Promise<SmokeCheckResult> {
    applied = await kubeusher('apply', '-f', folder, '--yes');
    return { passed: `${applied.steps.filter(({ state }) => state === 'done').length} steps ran` };
  }

  async function checkConnectivity(): Promise<SmokeCheckResult> {
    const step = applied.steps.find(({ id }) => id === 'proof');
    if (step?.state !== 'done') throw new CheckFailedError('apply succeeded, but did not run the connectivity test.');
    return { passed: 'a pod resolved a name and reached another pod' };
  }

  async function checkIngress(): Promise<SmokeCheckResult> {
    const url = applied.ingressUrl;
    if (url === undefined) return { inconclusive: 'the cluster has no ingress' };
    let response = await get(url, LOCAL);
    // A controller takes a moment to learn of a new Ingress.
    for (let tries = 1; tries < INGRESS_TRIES && !response.text.includes(page); tries++) {
      await setTimeout(pollMs);
      response = await get(url, LOCAL);
    }
    if (response.text.includes(page)) return { passed: `${url} served the test page` };
    // A machine in a cloud often knows only its private address.
    if (!response.hasResponded && hosts[0] !== LOCAL && (await get(url, hosts[0])).text.includes(page))
      return {
        inconclusive: `${url} served the test page on ${hosts[0]}, but this machine cannot reach it (${response.text})`,
      };
    const problem = response.hasResponded ? 'served a different page' : 'did not respond';
    throw new CheckFailedError(`${url} ${problem}: ${response.text.trim().slice(0, 200)}`);
  }

  function compareProtections(now: Facts[]) {
    const differences = now.flatMap((facts, index) =>
      listProtections(facts).flatMap(([name, state], position) => {
        const [, earlier] = listProtections(before[index])[position];
        return state === null || earlier === null || state === earlier
          ? []
          : `On ${hosts[index]}, ${name} went from ${earlier} to ${state}.`;
      }),
    );
    if (differences.length > 0) throw new CheckFailedError(differences.join(' '));
  }

  async function checkSecurity(): Promise<SmokeCheckResult> {
    const now = await detectAll();
    compareProtections(now);
    const described = now.map(describeProtections).join('; ');
    const isKnown = [...before, ...now].every((facts) => listProtections(facts).every(([, state]) => state !== null));
    return isKnown
      ? { passed: `${described}, as before` }
      : { inconclusive: `some settings could not be read (${described})` };
  }

  async function applyAgain(): Promise<SmokeCheckResult> {
    const earlier = readSharedFiles(folder);
    const { steps } = await kubeusher('apply', '-f', folder, '--yes');
    const now = readSharedFiles(folder);
    const changes = [
      ...steps.filter(({ id, state }) => state !== 'skipped' && !WAIT_STEPS.includes(id)).map(({ title }) => title),
      ...[...new Set([...earlier.keys(), ...now.keys()])].filter((path) => earlier.get(path) !== now.get(path)),
    ];
    if (changes.length > 0) throw new CheckFailedError(`The second apply made changes: ${changes.join('; ')}.`);
    return { passed: 'nothing changed' };
  }

  async function destroy(): Promise<SmokeCheckResult> {
    const { findings } = await kubeusher('destroy', '-f', folder, '--yes');
    const now = await detectAll();
    compareProtections(now);
    // Only kind's clusters have a name, and only they can share a host with others of the same distribution.
    const isSmokeCluster = (cluster: InstalledCluster) =>
      cluster.distro === distro && (cluster.name ?? CLUSTER_NAME) === CLUSTER_NAME;
    const isPageServed =
      applied.ingressUrl !== undefined && (await get(applied.ingressUrl, hosts[0])).text.includes(page);
    const contexts = existsSync(kubeconfig) ? parse(readFileSync(kubeconfig, 'utf8'))?.contexts : undefined;
    const leftovers = [
      ...now.flatMap(({ clusters }, index) => (clusters?.some(isSmokeCluster) ? `the cluster on ${hosts[index]}` : [])),
      ...(isPageServed ? ['the test page, which is still served'] : []),
      ...(contexts?.length > 0 ? ['its entry in the kubeconfig'] : []),
    ];
    if (leftovers.length > 0) throw new CheckFailedError(`destroy succeeded, but left ${leftovers.join(' and ')}.`);
    if (now.some(({ clusters }) => clusters === null))
      return { inconclusive: 'destroy succeeded, but detect cannot check whether the cluster is gone' };
    return { passed: ['the cluster is gone', ...findings.map(({ message }) => message)].join('\n') };
  }

  return Object.entries({
    detect,
    generate,
    apply,
    proof: checkConnectivity,
    ingress: checkIngress,
    security: checkSecurity,
    'second apply': applyAgain,
    destroy,
  });
}

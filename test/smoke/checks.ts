import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parse, parseDocument, stringify } from 'yaml';
import type { Facts, InstalledCluster } from '../../src/model/facts.ts';
import type { Finding } from '../../src/model/finding.ts';
import { LOCAL } from '../../src/model/spec.ts';
import { contentsOf } from '../support/folders.ts';
import type { Options } from './options.ts';
import { pageManifest } from './page.ts';

export const CLUSTER_NAME = 'smoke';
const PAGE_FILE = 'page.yaml';
const INGRESS_TRIES = 40;
/** These steps only wait, and so run every time. */
const WAITS = ['nodes', 'workloads'];

export interface Output {
  findings: Finding[];
  steps: { id: string; title: string; state: string }[];
  ingressUrl?: string;
}

/** What the checks use of the world. */
export interface Programs {
  /** Runs a command with `--json`, and throws unless it ends with exit code 0. */
  kubeusher(...args: string[]): Promise<Output & Facts>;
  /** Gets a page on that host. `text` is the cause if there is no answer. */
  get(url: string, host: string): Promise<{ hasAnswered: boolean; text: string }>;
  pollMs: number;
}

/** The generated folder and its kubeconfig lie in the run's own folder. */
export const pathsIn = (run: string) => ({ folder: join(run, 'cluster'), kubeconfig: join(run, 'kubeconfig') });

export class CheckFailed extends Error {}

/** What a check saw, or why it could show nothing. */
export type Result = { saw: string } | { notShown: string };

function protectionsOf({ selinux, apparmor, firewall }: Facts) {
  const appArmor = apparmor.enabled === null ? null : apparmor.enabled ? 'on' : 'off';
  return Object.entries({ SELinux: selinux.mode, AppArmor: appArmor, firewall });
}

const describeProtections = (facts: Facts) =>
  protectionsOf(facts)
    .map(([name, state]) => `${name} ${state ?? 'unknown'}`)
    .join(', ');

function sharedFilesOf(folder: string) {
  return new Map(Object.entries(contentsOf(folder)).filter(([path]) => !path.startsWith('.kubeusher/local/')));
}

/** The checks of one run, in their order. Each goes on from the one before it. */
export function defineChecks(
  { distro, hosts, start, flags }: Options,
  run: string,
  { kubeusher, get, pollMs }: Programs,
) {
  const { folder, kubeconfig } = pathsIn(run);
  // New for each run, so that neither another server nor an earlier run's pod can give it.
  const page = `kubeusher smoke ${randomUUID()}`;
  let before: Facts[];
  let applied: Output;

  async function detectAll() {
    const all: Facts[] = [];
    // One at a time, since ssh may ask for a password.
    for (const host of hosts) all.push(await kubeusher('detect', ...(host === LOCAL ? [] : ['--host', host])));
    return all;
  }

  async function detect(): Promise<Result> {
    before = await detectAll();
    const systems = before.map((facts) => `${facts.os.name} on ${facts.arch}, with ${describeProtections(facts)}`);
    return { saw: systems.join('; ') };
  }

  function listFirstAnswers() {
    const [spec, facts] = ['file' in start ? start.file : join(run, 'start.yaml'), join(run, 'facts.json')];
    if ('text' in start) writeFileSync(spec, stringify(parse(start.text)));
    // The default version is chosen now, and has to suit the machine.
    writeFileSync(facts, JSON.stringify(before[0]));
    return ['-f', spec, '-o', folder, '--name', CLUSTER_NAME, ...(hosts[0] === LOCAL ? [] : ['--facts', facts])];
  }

  async function generate(): Promise<Result> {
    await kubeusher('generate', ...(existsSync(folder) ? ['-f', folder] : listFirstAnswers()), ...flags);
    const { release, cni, ingress } = parse(readFileSync(join(folder, 'kubeusher.lock'), 'utf8'));
    writeFileSync(join(folder, PAGE_FILE), pageManifest(page, release.minor));
    const file = join(folder, 'kubeusher.yaml');
    const document = parseDocument(readFileSync(file, 'utf8'));
    document.set('manifests', [...new Set([...(document.toJS().manifests ?? []), PAGE_FILE])]);
    writeFileSync(file, document.toString());
    await kubeusher('generate', '-f', folder);
    const version = release.tag ?? `1.${release.minor}`;
    return { saw: `${version}, with the CNI ${cni?.name ?? 'none'} and the ingress ${ingress?.name ?? 'none'}` };
  }

  async function apply(): Promise<Result> {
    applied = await kubeusher('apply', '-f', folder, '--yes');
    return { saw: `${applied.steps.filter(({ state }) => state === 'done').length} steps ran` };
  }

  async function proof(): Promise<Result> {
    const step = applied.steps.find(({ id }) => id === 'proof');
    if (step?.state !== 'done') throw new CheckFailed('apply ended well, but did not run its proof.');
    return { saw: 'a pod resolved a name and reached another pod' };
  }

  async function ingress(): Promise<Result> {
    const url = applied.ingressUrl;
    if (url === undefined) return { notShown: 'the cluster has no ingress' };
    let answer = await get(url, LOCAL);
    // A controller takes a moment to learn of a new Ingress.
    for (let tries = 1; tries < INGRESS_TRIES && !answer.text.includes(page); tries++) {
      await setTimeout(pollMs);
      answer = await get(url, LOCAL);
    }
    if (answer.text.includes(page)) return { saw: `${url} gave the page` };
    // A machine in a cloud often knows only its private address.
    if (!answer.hasAnswered && hosts[0] !== LOCAL && (await get(url, hosts[0])).text.includes(page))
      return { notShown: `${url} gave the page on ${hosts[0]}, but this machine cannot reach it (${answer.text})` };
    const instead = answer.hasAnswered ? 'gave another page' : 'did not answer';
    throw new CheckFailed(`${url} ${instead}: ${answer.text.trim().slice(0, 200)}`);
  }

  function compareProtections(now: Facts[]) {
    const lost = now.flatMap((facts, index) =>
      protectionsOf(facts).flatMap(([name, state], position) => {
        const [, earlier] = protectionsOf(before[index])[position];
        return state === null || earlier === null || state === earlier
          ? []
          : `On ${hosts[index]}, ${name} went from ${earlier} to ${state}.`;
      }),
    );
    if (lost.length > 0) throw new CheckFailed(lost.join(' '));
  }

  async function security(): Promise<Result> {
    const now = await detectAll();
    compareProtections(now);
    const described = now.map(describeProtections).join('; ');
    const isKnown = [...before, ...now].every((facts) => protectionsOf(facts).every(([, state]) => state !== null));
    return isKnown ? { saw: `${described}, as before` } : { notShown: `not all could be read (${described})` };
  }

  async function applyAgain(): Promise<Result> {
    const earlier = sharedFilesOf(folder);
    const { steps } = await kubeusher('apply', '-f', folder, '--yes');
    const now = sharedFilesOf(folder);
    const changes = [
      ...steps.filter(({ id, state }) => state !== 'skipped' && !WAITS.includes(id)).map(({ title }) => title),
      ...[...new Set([...earlier.keys(), ...now.keys()])].filter((path) => earlier.get(path) !== now.get(path)),
    ];
    if (changes.length > 0) throw new CheckFailed(`The second apply was not idle: ${changes.join('; ')}.`);
    return { saw: 'it changed nothing' };
  }

  async function destroy(): Promise<Result> {
    const { findings } = await kubeusher('destroy', '-f', folder, '--yes');
    const now = await detectAll();
    compareProtections(now);
    // Only kind's clusters have a name, and can have neighbours of their own distribution.
    const isOwn = (one: InstalledCluster) => one.distro === distro && (one.name ?? CLUSTER_NAME) === CLUSTER_NAME;
    const isAnswering =
      applied.ingressUrl !== undefined && (await get(applied.ingressUrl, hosts[0])).text.includes(page);
    const contexts = existsSync(kubeconfig) ? parse(readFileSync(kubeconfig, 'utf8'))?.contexts : undefined;
    const left = [
      ...now.flatMap(({ clusters }, index) => (clusters?.some(isOwn) ? `the cluster on ${hosts[index]}` : [])),
      ...(isAnswering ? ['the page, which is still served'] : []),
      ...(contexts?.length > 0 ? ['its entry in the kubeconfig'] : []),
    ];
    if (left.length > 0) throw new CheckFailed(`destroy ended well, but left ${left.join(' and ')}.`);
    if (now.some(({ clusters }) => clusters === null))
      return { notShown: 'it ended well, but detect cannot tell what is left' };
    return { saw: ['the cluster is gone', ...findings.map(({ message }) => message)].join('\n') };
  }

  return Object.entries({
    detect,
    generate,
    apply,
    proof,
    ingress,
    security,
    'second apply': applyAgain,
    destroy,
  });
}

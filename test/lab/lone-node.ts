import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { TestContext } from 'vitest';
import { quoteShellWord } from '../../src/model/command.ts';
import { holdNamespaces } from './hosts-namespace.ts';
import { SYSTEMS, type System, writeSystemScript } from './lone-systems.ts';
import { CACHE, getLabBinary } from './programs.ts';
import { getSkipReason, requireLabHostsRequested } from './skipping.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export interface LoneNodeOptions extends Partial<System> {
  /** Debian 12 by default. The other options replace its traits. */
  os?: keyof typeof SYSTEMS;
  /** Each device with its address in a /24. The first has the default route. */
  devices?: Record<string, string>;
  /** With `proxy`, only a program that was given a proxy can download. No proxy is really called. */
  internet?: 'direct' | 'proxy' | 'none';
  /** Makes a server start a real API server, which takes seconds. Otherwise it only reports that it is up. */
  controlPlane?: boolean;
}

function writeLabFolder(lab: string, system: System, { internet = 'direct' }: LoneNodeOptions): void {
  const settings = {
    LONE: 'yes',
    HOST_NAME: 'node1',
    MACHINE_ID: randomUUID().replaceAll('-', ''),
    PRODUCT_UUID: randomUUID(),
    PASSWORD_HASH: '*',
    PACKAGES: '',
    SWAP: '',
    SELINUX_ENFORCE: { enforcing: '1', permissive: '0', absent: '' }[system.selinux],
    READ_ONLY: system.readOnly.join(' '),
    MOUNT_POINTS: system.mountPoints.join(' '),
  };
  const files = {
    settings: Object.entries(settings).reduce((text, [name, value]) => `${text}${name}=${quoteShellWord(value)}\n`, ''),
    hosts: '127.0.0.1 localhost node1\n',
    'os-release': system.osRelease,
    system: writeSystemScript(system),
    ...(internet !== 'direct' && { internet }),
  };
  mkdirSync(lab);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(lab, name), text);
}

async function bootNode(options: LoneNodeOptions, onStop: (stop: () => Promise<void>) => void) {
  requireLabHostsRequested();
  if (process.platform !== 'linux' || process.geteuid?.() !== 0) throw new Error('it needs root on Linux');
  if (options.controlPlane) getLabBinary('kubernetes-1.34.3', 'kube-apiserver');
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-node-'));
  const system: System = { ...SYSTEMS[options.os ?? 'debian-12'], ...options };
  writeLabFolder(join(dir, 'lab'), system, options);
  for (const folder of ['usr', 'var/usrlocal']) mkdirSync(join(dir, 'seed', folder), { recursive: true });
  if (system.hasLocalInVar) symlinkSync('../var/usrlocal', join(dir, 'seed/usr/local'));
  const shared = [realpathSync(here('../../node_modules')), process.execPath, options.controlPlane ? CACHE : ''];
  const devices = Object.entries(options.devices ?? { eth0: '192.0.2.11' }).map((pair) => pair.join(','));
  const argv = [here('lone-node.sh'), dir, ...shared, ...devices];
  const holder = holdNamespaces(['net', 'mount', 'uts', 'pid'], argv, 'The node is up');
  onStop(async () => {
    await holder.stop();
    rmSync(dir, { recursive: true, force: true });
  });
  await holder.up();
  return holder;
}

/**
 * Starts one lab host for the running test, in a throw-away root and an isolated network. It has no sshd, and
 * stand-ins/ replaces systemd, the package managers and whatever would change the kernel. The test is skipped if the
 * host cannot start.
 */
export async function startLoneNode({ skip, onTestFinished }: TestContext, options: LoneNodeOptions = {}) {
  const holder = await bootNode(options, onTestFinished).catch((error) => skip(getSkipReason('a lone node', error)));
  /** Returns the prefix that runs a command as root on the node. */
  const enter = async () => [
    ...['nsenter', '--target', String(await holder.up()), '--net', '--mount', '--uts', '--pid', '--root', '--wd'],
    '/lab/stand-ins/lib/confined',
  ];
  const attempt = async (script: string, input: string | Uint8Array = '') => {
    const [command, ...words] = await enter();
    return execa(command, [...words, 'sh', '-c', script], { input, reject: false });
  };
  const run = async (script: string, input?: string | Uint8Array) => {
    const { failed, stdout, stderr } = await attempt(script, input);
    if (failed) throw new Error(`${script}: ${stderr}`);
    return stdout;
  };
  const readLines = async (path: string) => (await run(`cat ${path}`)).split('\n').filter(Boolean);
  return {
    enter,
    attempt,
    /** Runs a shell script as root, and returns its output. Throws if it fails. */
    run,
    write: (path: string, content: string | Uint8Array) =>
      run(`mkdir -p ${quoteShellWord(dirname(path))} && cat >${quoteShellWord(path)}`, content),
    /** Returns the paths that exist. */
    findExisting: async (...paths: string[]) =>
      (await attempt(`ls -dU ${paths.map(quoteShellWord).join(' ')}`)).stdout.split('\n').filter(Boolean),
    /** What the last start of k3s or RKE2 derived: `flags`, `address`, `tunnel`, `workloads` and more. */
    readDerived: async () => JSON.parse(await run('cat /lab/log/node.json')),
    /** The output of every unit. */
    readJournal: async () => (await attempt('cat /lab/log/journal/*')).stdout,
    /** Every call of a stand-in. */
    readCalls: async () => (await readLines('/lab/log/calls')).map((line) => line.slice(14).trim()),
    /** The calls that no stand-in recognised, and the settings that the real program would have ignored. */
    readUnknownCalls: () => readLines('/lab/log/unknown'),
    async reboot() {
      const next = holder.starts() + 1;
      await run('reboot');
      await holder.up(next);
    },
  };
}

export type LoneNode = Awaited<ReturnType<typeof startLoneNode>>;

const runReleasesScript = (script: string, ...words: string[]) =>
  execa('sh', ['-c', `. "$RANCHER/releases.sh" && ${script}`, 'sh', ...words], {
    env: { RANCHER: here('stand-ins/rancher') },
  });

/** Writes the files of a release into a folder on this machine, as a user would download them for an air gap. */
export async function writeRelease(dir: string, product: 'k3s' | 'rke2', tag: string): Promise<void> {
  await runReleasesScript('write_release "$@" amd64', dir, product, tag);
}

/** Lists the names of a release's files, apart from the checksums. Throws for a release that is not public. */
export async function listPublished(product: 'k3s' | 'rke2', tag: string): Promise<string[]> {
  return (await runReleasesScript('is_public "$@" && list_assets "$@" amd64', product, tag)).stdout.split('\n');
}

import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { quoteShellWord } from '../../src/model/command.ts';
import { holdNamespaces } from './hosts-namespace.ts';
import { CACHE } from './programs.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

const DEBIAN = 'PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"\nNAME="Debian GNU/Linux"\nVERSION_ID="12"\nID=debian\n';

export interface HostOptions {
  /** The host's name in the workstation's ssh config. */
  name: string;
  /** Defaults to `name`. */
  hostname?: string;
  machineId?: string;
  /**
   * Who ssh logs in as. `lab-admin`, the default, has sudo without a password, `lab-careful` with `SUDO_PASSWORD`, and
   * `lab-guest` has none. `lab-odd` is an admin whose shell is tcsh, and whose login prints banners.
   */
  user?: 'root' | 'lab-admin' | 'lab-careful' | 'lab-guest' | 'lab-odd';
  /** The state of the host's key in the workstation's known_hosts. */
  hostKey?: 'known' | 'unknown' | 'changed';
  /** The text of /etc/os-release. By default Debian 12's. */
  osRelease?: string;
  /** The packages of stand-ins/packages to install and enable. The firewalls really drop what they do not allow. */
  packages?: string[];
  swap?: boolean;
}

export interface LabNetwork {
  dir: string;
  /** The path of the network namespace that holds the bridges. */
  switch: string;
  clientKey: string;
  passwordHash: string;
  hostsFile: string;
}

export interface Link {
  bridge: string;
  port: string;
  address: string;
}

export async function makeKey(path: string): Promise<string> {
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8').trim();
}

async function writeLabFolder(lab: string, network: LabNetwork, options: HostOptions): Promise<string> {
  const settings = {
    HOST_NAME: options.hostname ?? options.name,
    MACHINE_ID: options.machineId ?? randomUUID().replaceAll('-', ''),
    PRODUCT_UUID: randomUUID(),
    PASSWORD_HASH: network.passwordHash,
    PACKAGES: options.packages?.join(' ') ?? '',
    SWAP: options.swap ? 'yes' : '',
  };
  const files = {
    settings: Object.entries(settings)
      .map(([name, value]) => `${name}=${quoteShellWord(value)}\n`)
      .join(''),
    hosts: network.hostsFile,
    'os-release': options.osRelease ?? DEBIAN,
    authorized_keys: `${network.clientKey}\n`,
  };
  mkdirSync(lab);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(lab, name), text);
  return makeKey(join(lab, 'host_key'));
}

export async function startMachine(network: LabNetwork, options: HostOptions, links: [Link, ...Link[]]) {
  const dir = mkdtempSync(join(network.dir, 'host-'));
  const publicKey = await writeLabFolder(join(dir, 'lab'), network, options);
  mkdirSync(CACHE, { recursive: true });
  const shared = [CACHE, realpathSync(here('../../node_modules')), process.execPath];
  const linkArguments = links.map(({ bridge, port, address }) => `${bridge},${port},${address}`);
  const argv = [here('hosts-machine.sh'), dir, network.switch, ...shared, ...linkArguments];
  const holder = holdNamespaces(['net', 'mount', 'uts', 'pid'], argv, 'Server listening on 0.0.0.0');
  await holder.up();

  const attempt = async (script: string, input = '') => {
    const enter = ['--target', String(await holder.up()), '--net', '--mount', '--uts', '--pid', '--root', '--wd'];
    const inside = ['/lab/stand-ins/lib/confined', 'sh', '-c', script];
    return execa('nsenter', [...enter, ...inside], { input, reject: false, stripFinalNewline: false });
  };
  const run = async (script: string, input?: string) => {
    const { failed, stdout, stderr } = await attempt(script, input);
    if (failed) throw new Error(`${options.name}: ${script}: ${stderr}`);
    return stdout;
  };
  const readLines = async (path: string) => (await run(`cat ${path}`)).split('\n').filter(Boolean);
  const runIpLinkInSwitch = (...words: string[]) =>
    execa('nsenter', [`--net=${network.switch}`, 'ip', 'link', ...words]);
  const [{ address, port, bridge }] = links;
  return {
    name: options.name,
    address,
    publicKey,
    /** Runs a shell script as root on the host, without ssh, and returns its output. Throws if it fails. */
    run,
    attempt,
    write: (path: string, text: string) =>
      run(`mkdir -p "$(dirname ${quoteShellWord(path)})" && cat >${quoteShellWord(path)}`, text),
    /**
     * The host's root as this process sees it. Use it only for reading: an absolute link in it leads to this machine.
     */
    root: async () => `/proc/${await holder.up()}/root`,
    /** Makes a stand-in wait at `install`, `server`, `agent`, `init` or `join`, until it is released. */
    async hold(point: string) {
      const file = `/lab/holds/${point}`;
      await run(`: >${file}`);
      return { reached: () => run(`until [ -s ${file} ]; do sleep 0.5; done`), release: () => run(`rm ${file}`) };
    },
    /** How many logins it has accepted. */
    logins: () => holder.log().match(/^Accepted publickey/gm)?.length ?? 0,
    sshdLog: holder.log,
    boots: holder.starts,
    /** Every call of a stand-in, with its time in milliseconds. */
    calls: async () =>
      (await readLines('/lab/log/calls')).map((line) => ({
        at: Number.parseInt(line, 10),
        call: line.slice(14).trim(),
      })),
    /** The calls that no stand-in recognised. */
    unknownCalls: () => readLines('/lab/log/unknown'),
    /** Silently drops packets for a port such as `8472/udp`, from all addresses or one. Returns an undo function. */
    async block(portAndProtocol: string, from = 'all') {
      const [number, protocol] = portAndProtocol.split('/');
      const rule = `pref 10 from ${from} iif eth0 ipproto ${protocol} dport ${number} blackhole`;
      await run(`ip rule add ${rule}`);
      return () => run(`ip rule del ${rule}`);
    },
    /** Resets the host's ssh connections. */
    cut: () => run("ss --kill --tcp state established 'sport = :22'"),
    /** Disconnects the host from the network, so that connections hang and are not reset. */
    unplug: () => runIpLinkInSwitch('set', port, 'nomaster'),
    plugIn: () => runIpLinkInSwitch('set', port, 'master', bridge),
    async reboot() {
      const next = holder.starts() + 1;
      await run('reboot');
      await holder.up(next);
    },
    async stop() {
      // The kernel is slow to remove a namespace's links, and a replacement needs their names.
      for (const link of links) await runIpLinkInSwitch('delete', link.port).catch(() => undefined);
      await holder.stop();
    },
  };
}

export type LabHost = Awaited<ReturnType<typeof startMachine>>;

import { appendFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { formatShellLine } from '../../src/model/command.ts';
import { type HostOptions, type LabHost, type LabNetwork, type Link, makeKey, startMachine } from './hosts-machine.ts';
import { holdNamespaces } from './hosts-namespace.ts';
import { startWorkstation } from './hosts-workstation.ts';
import { requireLabHostsRequested } from './skipping.ts';

export type { HostOptions, LabHost };

export const SUDO_PASSWORD = `it's a "pass" $word\\`;
/** Resolves to the first host, on the hosts and on the workstation. */
export const API_NAME = 'api.lab.test';
/** The switch's own address among the hosts. It forwards nothing, but a test can serve from it. */
export const GATEWAY = '192.0.2.1';

export interface LabOptions {
  /** A number gives `node1`, `node2` and so on. Their addresses start at 192.0.2.11. */
  hosts: number | (string | HostOptions)[];
  /** The workstation has no route to the hosts, and its ssh config goes through the host `jump`. */
  jump?: boolean;
  /** Each ssh connection of the workstation takes this much longer to open. */
  delaySeconds?: number;
}

const SWITCH = `set -eu
read -r pid _ </proc/self/stat
ip -batch - <<END
link set lo up
link add name inside up type bridge
link add name outside up type bridge
address add ${GATEWAY}/24 dev inside
END
echo "$pid"
cat >/dev/null`;

const getInsideLink = (index: number): Link => ({
  bridge: 'inside',
  port: `host${index}`,
  address: `192.0.2.${11 + index}`,
});
const JUMP_LINKS: [Link, Link] = [
  { bridge: 'outside', port: 'jump-outside', address: '198.51.100.3' },
  { bridge: 'inside', port: 'jump-inside', address: '192.0.2.3' },
];

function formatSshConfig(hosts: HostOptions[], { jump, delaySeconds }: LabOptions): string {
  const delay = formatShellLine([process.execPath, fileURLToPath(new URL('hosts-delay.mjs', import.meta.url))]);
  const direct = delaySeconds ? [`ProxyCommand ${delay} ${delaySeconds} %h %p`] : [];
  const block = (name: string, address: string, user: string, route: string[]) =>
    [`Host ${name}`, `HostName ${address}`, `User ${user}`, ...route].join('\n  ');
  const blocks = hosts.map(({ name, user = 'lab-admin' }, index) =>
    block(name, getInsideLink(index).address, user, jump ? ['ProxyJump jump'] : direct),
  );
  if (jump) blocks.push(block('jump', JUMP_LINKS[0].address, 'lab-guest', direct));
  // The default key exchange costs a tenth of a second of processor time, which real hosts do not share.
  return `${blocks.join('\n')}\nHost *\n  KexAlgorithms curve25519-sha256\n`;
}

function requireMachine(): void {
  requireLabHostsRequested();
  if (process.platform !== 'linux' || process.geteuid?.() !== 0) throw new Error('it needs root on Linux');
  for (const path of ['/usr/sbin/sshd', '/usr/bin/sudo', '/usr/bin/tcsh', '/usr/bin/openssl'])
    if (!existsSync(path)) throw new Error(`${path} is not installed`);
}

/**
 * Starts real sshd servers and a workstation in an isolated network, or throws the reason. Each host has a throw-away
 * root, in which stand-ins/ replaces whatever would change the kernel.
 */
export async function startHosts(options: LabOptions) {
  requireMachine();
  const listed =
    typeof options.hosts === 'number' ? Array.from({ length: options.hosts }, (_, n) => `node${n + 1}`) : options.hosts;
  const hostOptions = listed.map((host) => (typeof host === 'string' ? { name: host } : host));
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-hosts-'));
  const bridges = holdNamespaces(['net'], ['-c', SWITCH]);
  const parts: Promise<{ stop(): Promise<void> }>[] = [];
  const track = <T extends { stop(): Promise<void> }>(part: Promise<T>) => {
    parts.push(part);
    return part;
  };
  const stop = async () => {
    await Promise.allSettled(parts.map(async (part) => (await part).stop()));
    await bridges.stop();
    rmSync(dir, { recursive: true, force: true });
  };

  try {
    const home = join(dir, 'home');
    mkdirSync(join(home, '.ssh'), { recursive: true, mode: 0o700 });
    writeFileSync(join(home, '.ssh/config'), formatSshConfig(hostOptions, options));
    const names = hostOptions.map(
      ({ name, hostname = name }, index) => `${getInsideLink(index).address} ${hostname}\n`,
    );
    const network: LabNetwork = {
      dir,
      switch: `/proc/${await bridges.up()}/ns/net`,
      clientKey: await makeKey(join(home, '.ssh/id_ed25519')),
      passwordHash: (await execa('openssl', ['passwd', '-6', '-stdin'], { input: SUDO_PASSWORD })).stdout,
      hostsFile: `127.0.0.1 localhost\n${names.join('')}${getInsideLink(0).address} ${API_NAME}\n`,
    };
    const knownHosts = join(home, '.ssh/known_hosts');
    writeFileSync(knownHosts, '');
    const start = async (host: HostOptions, links: [Link, ...Link[]]) => {
      const machine = await track(startMachine(network, host, links));
      const key = host.hostKey === 'changed' ? network.clientKey : machine.publicKey;
      if (host.hostKey !== 'unknown') appendFileSync(knownHosts, `${machine.address} ${key}\n`);
      return machine;
    };
    const workstationLink = options.jump
      ? { bridge: 'outside', address: '198.51.100.2' }
      : { bridge: 'inside', address: '192.0.2.2' };
    const [workstation, jump, hosts] = await Promise.all([
      track(startWorkstation(network, home, workstationLink)),
      options.jump ? start({ name: 'jump' }, JUMP_LINKS) : undefined,
      Promise.all(hostOptions.map((host, index) => start(host, [getInsideLink(index)]))),
    ]);
    const host = (name: string): LabHost => {
      const match = [...hosts, jump].find((candidate) => candidate?.name === name);
      if (match === undefined) throw new Error(`the lab has no host ${name}`);
      return match;
    };
    return {
      hosts,
      host,
      workstation,
      /** The prefix that runs a command at `GATEWAY`. */
      atGateway: ['nsenter', `--net=${network.switch}`],
      /** Puts a fresh machine at a host's address. By default the user has accepted its key. */
      async replace(name: string, changes: Partial<HostOptions> = {}) {
        const index = hosts.indexOf(host(name));
        await host(name).stop();
        hosts[index] = await start({ ...hostOptions[index], name, ...changes }, [getInsideLink(index)]);
        return host(name);
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

export type Lab = Awaited<ReturnType<typeof startHosts>>;

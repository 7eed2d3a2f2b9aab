import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import askpass from '../../../templates/ssh-askpass.sh?raw';
import type { SshSettings } from '../../model/destination.ts';
import type { Host } from '../host.ts';
import { searchPath } from './search-path.ts';
import { type LoginOptions, SshConnection, type UnknownKey } from './ssh-connection.ts';
import { type SshLink, sshHost } from './ssh-host.ts';
import { sshSettings } from './ssh-settings.ts';
import { openTunnel, type Tunnel } from './ssh-tunnel.ts';

export interface RemoteHost extends Host {
  /** Gives `undefined` once logged in, or the key to confirm first. Throws `InputError` for any other cause. */
  login(options?: LoginOptions): Promise<UnknownKey | undefined>;
  /** Kept in memory, and sent to sudo over stdin. */
  setSudoPassword(password: string | undefined): void;
  settings(): Promise<SshSettings>;
  /** Open until the fleet is closed. Throws if the local port is taken. */
  tunnel(ports: Tunnel): Promise<void>;
}

/** A socket's path has about 100 bytes, and ssh adds 17 of its own. */
const LONGEST_FOLDER = 55;

/** The hosts of one run, each behind one shared ssh connection. */
export class Fleet {
  private readonly hosts = new Map<string, RemoteHost>();
  private readonly closers: (() => void)[] = [];
  private folder: string | undefined;
  private sockets = 0;

  constructor(private readonly env: NodeJS.ProcessEnv = process.env) {}

  host(destination: string): RemoteHost {
    const host = this.hosts.get(destination) ?? this.connect(destination);
    this.hosts.set(destination, host);
    return host;
  }

  async close(): Promise<void> {
    for (const close of this.closers.splice(0)) close();
    if (this.folder !== undefined) rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
    this.hosts.clear();
  }

  private privateFolder(): string {
    if (this.folder !== undefined) return this.folder;
    this.folder = mkdtempSync(join(Buffer.byteLength(tmpdir()) > LONGEST_FOLDER ? '/tmp' : tmpdir(), 'kubeusher-'));
    writeFileSync(join(this.folder, 'askpass'), askpass, { mode: 0o700 });
    return this.folder;
  }

  private connect(destination: string): RemoteHost {
    const folder = this.privateFolder();
    // Before OpenSSH 8.4, it takes a DISPLAY for ssh to use the askpass program.
    const asking = {
      SSH_ASKPASS: join(folder, 'askpass'),
      SSH_ASKPASS_REQUIRE: 'force',
      DISPLAY: this.env.DISPLAY ?? ':',
    };
    const env = { ...this.env, PATH: searchPath(this.env), ...asking };
    const connection = new SshConnection(destination, env, () => join(folder, String(this.sockets++)));
    const link: SshLink = { options: (signal) => connection.options(signal) };
    this.closers.push(() => connection.close());
    return {
      ...sshHost(destination, { env, link }),
      login: (options) => connection.open(options),
      setSudoPassword(password): void {
        link.sudoPassword = password;
      },
      settings: () => sshSettings(destination, env),
      tunnel: async (ports) => void this.closers.push(await openTunnel(destination, env, link, ports)),
    };
  }
}

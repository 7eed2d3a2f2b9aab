import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import askpass from '../../../templates/ssh-askpass.sh?raw';
import type { SshSettings } from '../../model/destination.ts';
import type { Host } from '../host.ts';
import { buildSearchPath } from './search-path.ts';
import { type LoginOptions, SshConnection, type UnknownHostKey } from './ssh-connection.ts';
import { createSshHost, type SshLink } from './ssh-host.ts';
import { readSshSettings } from './ssh-settings.ts';
import { openTunnel, type TunnelPorts } from './ssh-tunnel.ts';

export interface RemoteHost extends Host {
  /**
   * Returns `undefined` once logged in, or a host key that the user must confirm first. Throws `InputError` for any
   * other failure.
   */
  login(options?: LoginOptions): Promise<UnknownHostKey | undefined>;
  /** The password is kept only in memory, and sent to sudo over stdin. */
  setSudoPassword(password: string | undefined): void;
  readSettings(): Promise<SshSettings>;
  /** Opens a tunnel that lasts until the fleet is closed. Throws if the local port is in use. */
  tunnel(ports: TunnelPorts): Promise<void>;
}

/** The path of a Unix socket is limited to about 100 bytes, and ssh appends 17 bytes to it. */
const MAX_TEMP_DIR_LENGTH = 55;

/** The remote hosts of one run. All commands to a host share one ssh connection. */
export class Fleet {
  private readonly hosts = new Map<string, RemoteHost>();
  private readonly closers: (() => void)[] = [];
  private directory: string | undefined;
  private socketCount = 0;

  constructor(private readonly env: NodeJS.ProcessEnv = process.env) {}

  host(destination: string): RemoteHost {
    const host = this.hosts.get(destination) ?? this.connect(destination);
    this.hosts.set(destination, host);
    return host;
  }

  async close(): Promise<void> {
    for (const close of this.closers.splice(0)) close();
    if (this.directory !== undefined) rmSync(this.directory, { recursive: true, force: true });
    this.directory = undefined;
    this.hosts.clear();
  }

  private ensurePrivateDirectory(): string {
    if (this.directory !== undefined) return this.directory;
    this.directory = mkdtempSync(
      join(Buffer.byteLength(tmpdir()) > MAX_TEMP_DIR_LENGTH ? '/tmp' : tmpdir(), 'kubeusher-'),
    );
    writeFileSync(join(this.directory, 'askpass'), askpass, { mode: 0o700 });
    return this.directory;
  }

  private connect(destination: string): RemoteHost {
    const directory = this.ensurePrivateDirectory();
    // Before OpenSSH 8.4, ssh uses the askpass program only if DISPLAY is set.
    const askpassEnv = {
      SSH_ASKPASS: join(directory, 'askpass'),
      SSH_ASKPASS_REQUIRE: 'force',
      DISPLAY: this.env.DISPLAY ?? ':',
    };
    const env = { ...this.env, PATH: buildSearchPath(this.env), ...askpassEnv };
    const connection = new SshConnection(destination, env, () => join(directory, String(this.socketCount++)));
    const link: SshLink = { getOptions: (signal) => connection.getOptions(signal) };
    this.closers.push(() => connection.close());
    return {
      ...createSshHost(destination, { env, link }),
      login: (options) => connection.open(options),
      setSudoPassword(password): void {
        link.sudoPassword = password;
      },
      readSettings: () => readSshSettings(destination, env),
      tunnel: async (ports) => void this.closers.push(await openTunnel(destination, env, link, ports)),
    };
  }
}

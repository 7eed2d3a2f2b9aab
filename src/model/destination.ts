export interface Destination {
  user?: string;
  hostname: string;
  port?: string;
}

/** Splits `[user@]host` and `ssh://[user@]host[:port]`. */
export function parseDestination(destination: string): Destination {
  const isUrl = destination.startsWith('ssh://');
  const rest = isUrl ? destination.slice('ssh://'.length) : destination;
  const at = rest.lastIndexOf('@');
  const [, hostname = '', port] = (isUrl ? /^(.*?)(?::(\d+))?\/?$/ : /^(.*)$/).exec(rest.slice(at + 1)) ?? [];
  return {
    hostname: hostname.replace(/^\[|\]$/g, ''),
    ...(at > 0 && { user: rest.slice(0, at) }),
    ...(port && { port }),
  };
}

/** Returns `host:port`, with an IPv6 address in brackets. */
export function joinHostPort(host: string, port: number): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** How the user's ssh reaches a destination. */
export interface SshSettings {
  hostname: string;
  user: string;
  port: string;
  /** The first identity file that can be read without a passphrase. Without one, an ssh agent is needed. */
  keyFile: string | undefined;
  /** The jump host, if the ssh config names exactly one. */
  jump?: SshSettings;
}

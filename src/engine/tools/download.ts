import { createLocalHost } from '../../host/transport/local-host.ts';
import { InputError, InterruptedError } from '../../model/errors.ts';

export const BASE_URL_VARIABLE = 'KUBEUSHER_TOOLS_URL';

export interface DownloadOptions {
  /** The source of the proxy variables, `KUBEUSHER_TOOLS_URL` and `XDG_CACHE_HOME`. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** A download failed, or its content is not what was expected. */
export class DownloadError extends Error {}

const MAX_BYTES = 500_000_000;

/** If `KUBEUSHER_TOOLS_URL` is set, moves the URL under it, with the original host name as the first path segment. */
export function toMirrorUrl(url: string, env: NodeJS.ProcessEnv): string {
  const base = env[BASE_URL_VARIABLE]?.trim();
  if (!base) return url;
  const isSafe = /^(https:\/\/[\w[]|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$))/.test(base);
  if (!isSafe || /[@?#\s]/.test(base) || !URL.canParse(base)) {
    const fix = 'Use a URL such as https://mirror.example.com/tools. If it needs a password, put that in ~/.netrc.';
    throw new InputError('invalid-variable', `${BASE_URL_VARIABLE} is not a plain https URL.`, fix);
  }
  return `${base.replace(/\/+$/, '')}/${url.slice('https://'.length)}`;
}

/** Uses the system's curl, so that proxies and certificate authorities work as the user has configured them. */
export async function download(url: string, destination: string, { env, signal }: DownloadOptions): Promise<void> {
  const protocols = url.startsWith('https:') ? '=https' : '=http,https';
  const argv = [
    ...['curl', '--fail', '--silent', '--show-error', '--globoff', '--netrc-optional'],
    ...['--location', '--max-redirs', '10', '--proto', protocols, '--proto-redir', protocols],
    ...['--connect-timeout', '30', '--speed-limit', '1', '--speed-time', '60', '--retry', '2'],
    ...['--max-filesize', String(MAX_BYTES), '--output', destination, url],
  ];
  const { exitCode, stderr } = await createLocalHost({ env }).run({ argv }, { signal });
  if (signal?.aborted) throw new InterruptedError();
  if (exitCode === 0) return;
  if (exitCode === 127) throw new DownloadError('curl is not installed.');
  // curl quotes a proxy URL that it cannot parse, including the password.
  const reason =
    /^curl: \(\d+\) (.*)/m.exec(stderr)?.[1]?.replace(/[^\s']*@/g, '') ?? `curl exited with code ${exitCode}`;
  throw new DownloadError(`${url}: ${reason.replace(/\.$/, '')}.`);
}

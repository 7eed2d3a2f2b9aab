import { resolve } from 'node:path';
import { buildProxyVariables, listNoProxyEntries } from '../../distros/supply/proxy-and-mirrors.ts';
import type { Cluster } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { type Credentials, LOCAL } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';

function readUserInfo(credentials: Credentials, folder: string, env: NodeJS.ProcessEnv): string {
  const isVariable = 'variable' in credentials;
  const text = isVariable ? env[credentials.variable] : readTextFile(resolve(folder, credentials.file));
  const parts = /^([^:\r\n]+):([^\r\n]*)[\r\n]*$/.exec(text ?? '');
  if (parts !== null) return parts.slice(1).map(encodeURIComponent).join(':');
  const source = isVariable ? `The variable ${credentials.variable}` : `The file ${credentials.file}`;
  const problem = text == null ? 'is missing' : 'does not contain user:password';
  throw new InputError(
    'credentials-missing',
    `${source} ${problem}.`,
    "Put the proxy's user:password there, on one line.",
  );
}

/**
 * Returns the proxy variables for the workstation. If it is the first node, the spec's proxy also applies to what runs
 * on it: downloads, helm, and kind, which passes the proxy on to its nodes. Otherwise the workstation keeps its own
 * settings. The values may contain a password.
 */
export function getWorkstationProxy(cluster: Cluster, folder: string, env: NodeJS.ProcessEnv): Record<string, string> {
  if (cluster.proxy === undefined || cluster.nodes[0].host !== LOCAL) return {};
  const { url, credentials } = cluster.proxy;
  const withUser =
    credentials === undefined ? url : url.replace('://', `://${readUserInfo(credentials, folder, env)}@`);
  return buildProxyVariables(withUser, listNoProxyEntries(cluster));
}

/**
 * Returns a NO_PROXY value that lets kubectl reach this address directly, if it would otherwise go through the user's
 * proxy.
 */
export function suggestNoProxy(address: string, env: NodeJS.ProcessEnv): string | undefined {
  const exempt = (env.NO_PROXY || env.no_proxy || '')
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
  const isProxied = (env.HTTPS_PROXY || env.https_proxy) && !exempt.includes(address) && !exempt.includes('*');
  return isProxied ? [...exempt, address].join(',') : undefined;
}

import { resolve } from 'node:path';
import { noProxyList, proxyVariables } from '../../distros/supply/proxy-and-mirrors.ts';
import type { Cluster } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { type Credentials, LOCAL } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';

function userInfo(credentials: Credentials, folder: string, env: NodeJS.ProcessEnv): string {
  const isVariable = 'variable' in credentials;
  const text = isVariable ? env[credentials.variable] : readTextFile(resolve(folder, credentials.file));
  const parts = /^([^:\r\n]+):([^\r\n]*)[\r\n]*$/.exec(text ?? '');
  if (parts !== null) return parts.slice(1).map(encodeURIComponent).join(':');
  const where = isVariable ? `The variable ${credentials.variable}` : `The file ${credentials.file}`;
  const fault = text == null ? 'is missing' : 'does not hold user:password';
  throw new InputError(
    'credentials-missing',
    `${where} ${fault}.`,
    "Put the proxy's user:password there, on one line.",
  );
}

/**
 * Where this machine is the first node, the spec's proxy is also for what runs here: downloads, helm, and kind,
 * which hands it on to its nodes. Elsewhere this machine keeps its own settings. The values may hold a password.
 */
export function workstationProxy(cluster: Cluster, folder: string, env: NodeJS.ProcessEnv): Record<string, string> {
  if (cluster.proxy === undefined || cluster.nodes[0].host !== LOCAL) return {};
  const { url, credentials } = cluster.proxy;
  const withUser = credentials === undefined ? url : url.replace('://', `://${userInfo(credentials, folder, env)}@`);
  return proxyVariables(withUser, noProxyList(cluster));
}

/** The NO_PROXY with which kubectl goes straight to this address, if the user's proxy would be in the way. */
export function noProxyFor(address: string, env: NodeJS.ProcessEnv): string | undefined {
  const exempt = (env.NO_PROXY || env.no_proxy || '')
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
  const isProxied = (env.HTTPS_PROXY || env.https_proxy) && !exempt.includes(address) && !exempt.includes('*');
  return isProxied ? [...exempt, address].join(',') : undefined;
}

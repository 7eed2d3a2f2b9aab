import { parse } from 'yaml';
import { getConfigPath, getDataFolder, getRancherSetting } from '../../distros/rancher/config.ts';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { type Cluster, expectsOtherNodes, listUserFiles } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { formatReference } from '../../model/secrets/reference.ts';
import { getValueAt } from '../../model/spec.ts';
import { type Step, USER_FILE_STEP } from '../../model/step.ts';
import type { NodeFile } from './node-setup.ts';
import { listStepFiles } from './step-files.ts';
import {
  buildServerWait,
  buildStepBeforeStart,
  canDerive,
  derive,
  editConfig,
  formatTokenCheck,
  formatTokenFetch,
  listTokenLines,
  requireToken,
  type TokenNeed,
  type TokenPlan,
  type TokenRequest,
  toPrivateFile,
} from './tokens.ts';

/** A token that can only join a worker: a derived one, a cluster's agent token, or one from `token create`. */
export const WORKER_TOKEN = /^(worker-[0-9a-f]{64}$|K10[0-9a-f]*::(node:|[a-z0-9]{6}[.]))/;
const MAKE_TOKEN = 'od -An -N32 -tx1 /dev/urandom | tr -dc 0-9a-f';

const toPassword = (token: string): string => token.replace(/^K10[0-9a-f]*::(server|node):/, '');

/** Finds the server token that a line of the user's text holds, without the prefix that pins the cluster's CA. */
export function findServerPassword(text: string): string | undefined {
  const token = listTokenLines(text).find((line) => !WORKER_TOKEN.test(line));
  return token && toPassword(token);
}

/** Finds a token that the spec gives to the first server, in `config` or through `files`, as a secret reference. */
export function findSpecToken(cluster: Cluster, key: 'token' | 'agent-token'): string | undefined {
  const [first] = cluster.nodes;
  const path = getRancherSetting(cluster, first, `${key}-file`);
  const file = listUserFiles(cluster, first).find(({ to }) => to === path)?.from;
  const value = file === undefined ? getRancherSetting(cluster, first, key) : formatReference({ file });
  return value === undefined ? undefined : String(value);
}

/** One file that gets a token, and how its content is found here and on the node. */
interface TokenFile {
  path: string;
  variable: 'server_token' | 'worker_token';
  /** The first server has no CA yet that a token could pin, and servers store only the workers' password. */
  isPasswordOnly: boolean;
}

function describeNeed(product: RancherProduct, { cluster }: TokenRequest, { variable }: TokenFile): TokenNeed {
  const server = `${getDataFolder(product, cluster, cluster.nodes[0])}/server`;
  const print = `sudo cat ${server}/token ${server}/agent-token`;
  if (variable === 'server_token')
    return { message: 'This token can only join a worker.', fix: "Give a server the cluster's own token." };
  return {
    message: "apply built this cluster, so the workers' token cannot be derived from the server's.",
    fix: cluster.hasAgentToken
      ? `Use both lines that this prints on a server: ${print}`
      : `Use what this prints on a server: sudo ${product} token create`,
  };
}

function embedToken(
  product: RancherProduct,
  request: TokenRequest,
  target: TokenFile,
  text: string,
  file: string,
): NodeFile {
  const lines = listTokenLines(text);
  const serverToken = lines.find((line) => !WORKER_TOKEN.test(line));
  const derived =
    serverToken !== undefined && canDerive(request) ? `worker-${derive('worker', toPassword(serverToken))}` : undefined;
  const value =
    target.variable === 'server_token' ? serverToken : (lines.find((line) => WORKER_TOKEN.test(line)) ?? derived);
  const token = requireToken(value, describeNeed(product, request, target), file);
  return toPrivateFile(target.path, target.isPasswordOnly ? toPassword(token) : token);
}

function formatTokenWrite(product: RancherProduct, request: TokenRequest, target: TokenFile): string[] {
  const { path, variable, isPasswordOnly } = target;
  const isCertain = variable === 'worker_token' && canDerive(request);
  const value = isPasswordOnly
    ? `\${${variable}#K10*::${variable === 'server_token' ? 'server' : 'node'}:}`
    : `$${variable}`;
  return [
    ...(isCertain ? [] : [formatTokenCheck(variable, describeNeed(product, request, target))]),
    `printf '%s\\n' "${value}" | write_private ${quoteShellWord(path)}`,
  ];
}

export function planRancherTokens(product: RancherProduct, request: TokenRequest): TokenPlan {
  const { cluster, node, source } = request;
  const [isFirst, isWorker] = [node === cluster.nodes[0], node.role === 'worker'];
  const settings: unknown = parse(request.config);
  const read = (key: string): string | undefined => getValueAt(settings, key)?.toString();
  const path = read('token-file') ?? getConfigPath(product, 'token');
  const config = editConfig(request.config, (document) => {
    // The file overrides this key, which would only carry the server's token to a worker.
    document.delete('token');
    document.set('token-file', path);
    if (!isFirst) document.delete('cluster-init');
  });
  const ownAgentToken = findSpecToken(cluster, 'agent-token');
  const agentPath = isWorker || ownAgentToken !== undefined ? undefined : read('agent-token-file');
  const targets: TokenFile[] = [
    { path, variable: isWorker ? 'worker_token' : 'server_token', isPasswordOnly: isFirst },
    ...(agentPath === undefined ? [] : [{ path: agentPath, variable: 'worker_token', isPasswordOnly: true } as const]),
  ];
  const serverFile = getRancherSetting(cluster, cluster.nodes[0], 'token-file');
  const writesToken = ({ id, actions }: Step): boolean =>
    [path, serverFile].some((to) => id === USER_FILE_STEP + to) || actions.some(({ kind }) => kind === 'hand-over');
  const isAlone = isFirst && !expectsOtherNodes(cluster) && read('token-file') === undefined;

  const provideTokens = (): Pick<TokenPlan, 'files' | 'steps'> => {
    if (isWorker && ownAgentToken !== undefined) return { files: [toPrivateFile(path, ownAgentToken)], steps: [] };
    if (source !== undefined && 'text' in source)
      return {
        files: targets.map((target) => embedToken(product, request, target, source.text, source.file)),
        steps: [],
      };
    const lines = [
      formatTokenFetch(request, `cat ${quoteShellWord(path)}`, ...(isAlone ? [MAKE_TOKEN] : [])),
      `split_tokens ${canDerive(request)}`,
      ...targets.flatMap((target) => formatTokenWrite(product, request, target)),
    ];
    return { files: [], steps: [buildStepBeforeStart('token', 'Get the token', lines)] };
  };
  const { files, steps: tokenSteps } = provideTokens();
  const server = read('server');
  const beforeStart = [
    ...tokenSteps,
    ...(server === undefined ? [] : [buildServerWait(`${server.replace(/\/$/, '')}/cacerts`)]),
  ];
  // The start would otherwise bring the user's token file along, as one of its inputs.
  const tokenInputs = request.steps.filter(writesToken).flatMap(listStepFiles);
  const dropTokenInputs = (step: Step): Step => ({
    ...step,
    inputs: step.inputs?.filter((input) => tokenInputs.every(({ path }) => path !== input)),
  });
  return {
    config,
    files,
    needsToken: !isAlone && !(isWorker && ownAgentToken !== undefined),
    steps: request.steps
      .filter((step) => !writesToken(step))
      .flatMap((step) => (step.id === 'start' ? [...beforeStart, dropTokenInputs(step)] : step)),
  };
}

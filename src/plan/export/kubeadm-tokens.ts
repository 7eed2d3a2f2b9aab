import { findControlPlaneEndpoint, JOIN_PLACEHOLDERS } from '../../distros/kubeadm/config.ts';
import { KUBEADM_CONFIG_PATH } from '../../distros/kubeadm/paths.ts';
import { JOIN_CONFIG_PATH } from '../../distros/kubeadm/start.ts';
import { expectsOtherNodes } from '../../model/cluster.ts';
import { formatShellLine } from '../../model/command.ts';
import { type Action, asRoot, type Step } from '../../model/step.ts';
import { indent, type NodeFile, SETUP_DIR, type ShellStep, TOKEN_FILE } from './node-setup.ts';
import { getRootKubectl } from './select-steps.ts';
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

/** The copy of the join config that has the credentials. It exists only until the node has joined. */
const FILLED_CONFIG = `${SETUP_DIR}/join.yaml`;
const DISCOVERY = ['discovery', 'bootstrapToken'];

const JOIN_TOKEN: TokenNeed = {
  message: 'apply built this cluster, so it knows no token of yours.',
  fix: 'Use what this prints on a control plane: sudo kubeadm token create --print-join-command',
};
const CERTIFICATE_KEY: TokenNeed = {
  message: 'This token can only join a worker.',
  fix: "Give a control plane the cluster's own token, or add --certificate-key to the join command.",
};

const readFlag = (text: string, name: string): string | undefined => new RegExp(`--${name}[ =](\\S+)`).exec(text)?.[1];

/** Finds the cluster's own token, unless the text is a join command. */
export function findClusterToken(text: string): string | undefined {
  return readFlag(text, 'token') === undefined ? listTokenLines(text)[0] : undefined;
}

/** Embeds only the values that this node needs, in the form of a join command's flags. */
function embedToken(request: TokenRequest, text: string, file: string): NodeFile {
  const token = canDerive(request) ? findClusterToken(text) : undefined;
  const derived = token && derive('worker', token).replace(/(.{6})(.{16}).*/, '$1.$2');
  const hash = readFlag(text, 'discovery-token-ca-cert-hash');
  const key = token === undefined ? readFlag(text, 'certificate-key') : derive('certificates', token);
  const flags = [
    `--token ${requireToken(derived ?? readFlag(text, 'token'), JOIN_TOKEN, file)}`,
    ...(hash === undefined ? [] : [`--discovery-token-ca-cert-hash ${hash}`]),
    ...(request.node.role === 'worker' ? [] : [`--certificate-key ${requireToken(key, CERTIFICATE_KEY, file)}`]),
  ];
  return toPrivateFile(TOKEN_FILE, flags.join(' '));
}

function formatTokenLines(request: TokenRequest): string[] {
  return [
    formatTokenFetch(request),
    `split_join_token ${canDerive(request)}`,
    formatTokenCheck('join_token', JOIN_TOKEN),
    ...(request.node.role === 'worker' ? [] : [formatTokenCheck('certificate_key', CERTIFICATE_KEY)]),
  ];
}

function buildPublishStep(request: TokenRequest): ShellStep {
  const { cluster, node } = request;
  const kubectl = formatShellLine(getRootKubectl(cluster, node));
  const lines = [
    ...formatTokenLines(request),
    `publish_join_token ${kubectl}`,
    // Without an endpoint, no second control plane can join.
    ...(findControlPlaneEndpoint(cluster) ? [`publish_certificates ${KUBEADM_CONFIG_PATH} ${kubectl}`] : []),
  ];
  return { id: 'token', title: 'Let the other nodes join', lines: ['if ! is_recorded; then', ...indent(lines), 'fi'] };
}

function buildFillStep(request: TokenRequest): ShellStep {
  const { token, caHash, certificateKey } = JOIN_PLACEHOLDERS;
  return buildStepBeforeStart('token', 'Get the token', [
    ...formatTokenLines(request),
    `write_private ${FILLED_CONFIG} <${JOIN_CONFIG_PATH}`,
    `[ -n "$ca_hash" ] || sed -i '/- ${caHash}/d' ${FILLED_CONFIG}`,
    `fill ${FILLED_CONFIG} ${caHash} "$ca_hash"`,
    `fill ${FILLED_CONFIG} ${certificateKey} "$certificate_key"`,
    `fill ${FILLED_CONFIG} ${token} "$join_token"`,
  ]);
}

function joinWithFilledConfig(start: Step): Step {
  const adapt = (action: Action): Action => {
    if (action.kind === 'install') return { ...action, secrets: undefined };
    return action.kind === 'script' ? { ...action, args: ['join', FILLED_CONFIG] } : action;
  };
  return { ...start, actions: start.actions.map(adapt), cleanUp: [asRoot('rm', '-f', FILLED_CONFIG)] };
}

export function planKubeadmTokens(request: TokenRequest): TokenPlan {
  const { cluster, node, source, steps } = request;
  const files = source !== undefined && 'text' in source ? [embedToken(request, source.text, source.file)] : [];
  if (node === cluster.nodes[0]) {
    const needsToken = expectsOtherNodes(cluster);
    // The key comes from the token, because the joining control planes have nothing else.
    const config = editConfig(request.config, (document) => document.delete('certificateKey'));
    return {
      config,
      files,
      needsToken,
      steps: [...steps, ...(needsToken || source ? [buildPublishStep(request)] : [])],
    };
  }
  let endpoint: unknown;
  const config = editConfig(request.config, (document) => {
    if (!document.hasIn(DISCOVERY)) return;
    endpoint = document.getIn([...DISCOVERY, 'apiServerEndpoint']);
    // The CA does not exist yet, so the node trusts the server that signs its details with the token. kubeadm still
    // checks a hash if there is one.
    document.setIn([...DISCOVERY, 'unsafeSkipCAVerification'], true);
  });
  const url = `https://${endpoint}/api/v1/namespaces/kube-public/configmaps/cluster-info`;
  const beforeStart = [buildFillStep(request), ...(endpoint === undefined ? [] : [buildServerWait(url)])];
  return {
    config,
    files,
    needsToken: true,
    steps: steps.flatMap((step) => (step.id === 'start' ? [...beforeStart, joinWithFilledConfig(step)] : step)),
  };
}

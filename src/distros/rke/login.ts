import type { SshSettings } from '../../model/destination.ts';
import type { NativeConfig, NodeSpec, Spec } from '../../model/spec.ts';
import type { SshLogin } from '../distro.ts';

export const DEFAULT_SSH_KEY = '~/.ssh/id_rsa';

function buildKeyConfig({ keyFile }: SshSettings): NativeConfig {
  return keyFile === undefined ? { ssh_agent_auth: true } : { ssh_key_path: keyFile };
}

function buildSharedConfig(config: NativeConfig, settings: SshSettings): NativeConfig {
  const { jump, keyFile } = settings;
  const hasKey = 'ssh_key_path' in config || 'ssh_agent_auth' in config || keyFile === DEFAULT_SSH_KEY;
  const bastion = jump && { address: jump.hostname, port: jump.port, user: jump.user, ...buildKeyConfig(jump) };
  return { ...(!hasKey && buildKeyConfig(settings)), ...(bastion && { bastion_host: bastion }), ...config };
}

/** rke logs in at `address`, and the nodes communicate at `internal_address`. */
function withNodeLogin(node: NodeSpec, { settings: { hostname, port }, address }: SshLogin): NodeSpec {
  const internalAddress = node.address ?? address;
  const isElsewhere = internalAddress !== null && internalAddress !== hostname && node.config?.address === undefined;
  const loginConfig = {
    ...(isElsewhere && { address: hostname, internal_address: internalAddress }),
    ...(port !== '22' && { port }),
  };
  return Object.keys(loginConfig).length === 0 ? node : { ...node, config: { ...loginConfig, ...node.config } };
}

/** Copies ssh's settings into the spec, because rke does not read ssh's config. The user's own values are kept. */
export function withLogins(spec: Spec, logins: ReadonlyMap<string, SshLogin>): Spec {
  const [first] = logins.values();
  if (first === undefined) return spec;
  const config = buildSharedConfig(spec.config ?? {}, first.settings);
  const nodes = spec.nodes?.map((node) => {
    const login = logins.get(node.name);
    return login === undefined ? node : withNodeLogin(node, login);
  });
  return { ...spec, nodes, ...(Object.keys(config).length > 0 && { config }) };
}

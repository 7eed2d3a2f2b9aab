// Follows k3s's pkg/clientaccess/token.go, pkg/cluster/storage.go and printTokens in pkg/server/server.go.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { persist, read, write } from '../cluster/host.mjs';
import { Fatal } from './errors.mjs';

export const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** A token is a password, or `K10<hash of the authority>::<user>:<password>`. */
function parseToken(token) {
  if (!token.startsWith('K10')) return { password: token };
  const parts = /^K10(?<hash>[0-9a-f]{64})?::(?<user>[^:]*):(?<password>.+)$/.exec(token);
  if (parts === null)
    throw new Fatal('failed to normalize token; must be K10<CA-HASH>::<USERNAME>:<PASSWORD> or <PASSWORD>');
  return parts.groups;
}

/** `token` or `agent-token`. The file counts before the value, and is waited for. */
export async function readToken({ flags }, flag) {
  const file = flags[`${flag}-file`];
  const token = file ? (await persist(() => read(file))).trim() : flags[flag];
  return token ? parseToken(token) : undefined;
}

/** The first server's password: the one that it began with, the given one, or a new one. */
export async function choosePassword(node, ca) {
  const path = `${node.dataDir}/server/token`;
  const stored = existsSync(path) ? parseToken(read(path).trim()) : undefined;
  const given = await readToken(node, 'token');
  if (given?.hash && given.hash !== sha256(ca))
    throw new Fatal('token CA hash does not match the Cluster CA certificate hash');
  if (given && stored && given.password !== stored.password)
    throw new Fatal('bootstrap data already found and encrypted with different token');
  return (stored ?? given)?.password ?? randomBytes(16).toString('hex');
}

export function writeTokens({ dataDir, minor }, ca, password, agentPassword) {
  const [token, nodeToken, agentToken] = ['token', 'node-token', 'agent-token'].map(
    (name) => `${dataDir}/server/${name}`,
  );
  write(token, `K10${sha256(ca)}::server:${password}\n`);
  for (const path of [nodeToken, agentToken]) rmSync(path, { force: true });
  symlinkSync(token, nodeToken);
  // It came with 1.24.4. No backport is known.
  if (minor < 24) return;
  if (agentPassword) write(agentToken, `K10${sha256(ca)}::node:${agentPassword}\n`);
  else symlinkSync(token, agentToken);
}

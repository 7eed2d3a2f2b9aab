// Follows k3s's pkg/cli/cmds/etcd_snapshot.go and pkg/cli/etcdsnapshot, and RKE2's pkg/cli/cmds/etcd_snapshot.go.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { PROGRAMS, reach, write } from '../cluster/host.mjs';
import { Fatal } from './errors.mjs';

/** From 1.27 the running server takes the snapshot, and is looked for on the usual port whatever config.yaml says. */
async function reachServer({ product, flags, dataDir }) {
  const server = flags['etcd-server'] ?? `https://127.0.0.1:${product === 'k3s' ? 6443 : 9345}`;
  if (!flags['etcd-token'] && !existsSync(`${dataDir}/server/token`))
    throw new Fatal(`open ${dataDir}/server/token: no such file or directory`);
  const url = new URL(server);
  await reach(url.hostname, Number(url.port || 443)).catch(() => {
    throw new Fatal(`failed to get CA certs: ${server}/cacerts: connection refused`);
  });
}

export async function saveSnapshot(settings, hasRealEtcd) {
  const { minor, flags, dataDir } = settings;
  if (minor >= 27) await reachServer(settings);
  if (!existsSync(`${dataDir}/server/db/etcd`))
    throw new Fatal(minor >= 27 ? 'etcd datastore disabled' : `etcd database not found in ${dataDir}/server`);
  const folder = flags.dir ?? `${dataDir}/server/db/snapshots`;
  const name = `${flags.name ?? 'on-demand'}-${flags['node-name'] ?? hostname()}-${Math.floor(Date.now() / 1000)}`;
  mkdirSync(folder, { recursive: true });
  if (hasRealEtcd)
    execFileSync(`${PROGRAMS}/etcdctl`, ['snapshot', 'save', `${folder}/${name}`], { stdio: 'pipe', timeout: 30_000 });
  else write(`${folder}/${name}`, 'a snapshot\n');
  console.error(`level=info msg="Snapshot ${name} saved."`);
}

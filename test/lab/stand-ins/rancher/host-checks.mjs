// What a start needs of its host. Follows RKE2's pkg/cli/cmds/profile_linux.go, pkg/bootstrap/bootstrap.go and
// pkg/executor/staticpod/staticpod.go; pkg/tarfile of rancher/wharfie; and policy/centos9/rke2.{fc,te} of rke2-selinux.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Fatal } from './errors.mjs';

const CIS_SETTINGS = { 'vm.overcommit_memory': 1, 'vm.panic_on_oom': 0, 'kernel.panic': 10, 'kernel.panic_on_oops': 1 };

function checkProfile({ command, flags }, machine) {
  if (flags['protect-kernel-defaults'] || flags.profile?.startsWith('cis')) {
    for (const [name, wanted] of Object.entries(CIS_SETTINGS)) {
      const value = Number(machine.read(`/proc/sys/${name.replace('.', '/')}`));
      if (value !== wanted) throw new Fatal(`invalid kernel parameter value ${name}=${value} - expected ${wanted}`);
    }
  }
  const hasAccount = ['/etc/passwd', '/etc/group'].every((path) => /^etcd:/m.test(machine.read(path)));
  if (flags.profile && command === 'server' && !hasAccount)
    throw new Fatal('missing required: user: unknown user etcd');
}

/** RKE2's static pods ask for types of its own. The kernel refuses an undefined type even when it is permissive. */
function checkSelinux({ product, command, flags, dataDir }, machine) {
  const enforce = machine.read('/sys/fs/selinux/enforce');
  if (product !== 'rke2' || command !== 'server' || !flags.selinux || enforce === undefined) return;
  if (!machine.list('/lab/selinux/modules').includes('rke2'))
    throw new Fatal('etcd as rke2_service_db_t: write /proc/self/attr/keycreate: invalid argument');
  const labelled = ['/var/lib/rancher/rke2', ...(machine.read('/lab/selinux/relabelled')?.match(/.+/g) ?? [])];
  if (enforce === '1' && !labelled.some((folder) => `${dataDir}/`.startsWith(`${folder}/`)))
    throw new Fatal(`etcd as rke2_service_db_t: open ${dataDir}/server/db/etcd: permission denied`);
}

/** The groups of images that this release finds in its folder. The name of a file decides how it is read. */
function listLoadedImages({ tag, engine, dataDir }, machine) {
  const folder = `${dataDir}/agent/images`;
  const readable = engine < 20 ? /\.tar$/ : /^[^.].*\.(tar|tar\.gz|tgz|tar\.zst|tzst)$/i;
  return machine
    .list(folder)
    .filter((name) => readable.test(name))
    .flatMap((name) => {
      const bytes = readFileSync(`${folder}/${name}`);
      const isGzip = bytes[0] === 0x1f;
      if (isGzip !== /gz$/.test(name) || (bytes[0] === 0x28) !== /zst$/.test(name)) return [];
      const lines = String(isGzip ? gunzipSync(bytes) : bytes).matchAll(/images (\S+) (\S+)/g);
      return [...lines].filter(([, release]) => release === tag).map(([, , group]) => group);
    });
}

function canPull({ product, flags }, machine) {
  const internet = machine.read('/lab/internet')?.trim();
  const hasProxy = Object.keys(machine.env).some((name) => /^(CONTAINERD_)?HTTPS_PROXY$/i.test(name));
  // A registry of the user's own is taken to be in reach, and to have everything.
  const registries = machine.read(flags['private-registry'] ?? `/etc/rancher/${product}/registries.yaml`) ?? '';
  const hasRegistry = flags['system-default-registry'] || /endpoint/.test(registries);
  return internet === undefined || (internet === 'proxy' && hasProxy) || hasRegistry;
}

/** Without `core` the real RKE2 ends. Without another group it starts, and that group's pods never do. */
function checkImages(node, machine) {
  if (canPull(node, machine)) return;
  const inCore = ['coredns', 'metrics-server', node.minor < 36 ? 'ingress-nginx' : 'traefik'];
  const charts = node.product === 'rke2' ? (node.cluster?.charts ?? []) : [];
  const groups = charts.map(({ name }) => name.replace('rke2-', '')).filter((group) => !inCore.includes(group));
  const loaded = listLoadedImages(node, machine);
  const missing = ['core', ...groups].find((group) => !loaded.includes(group));
  if (missing)
    throw new Fatal(`failed to pull the ${missing} images of ${node.tag}: no archive that it reads has them`);
}

export function checkHost(node, machine) {
  checkProfile(node, machine);
  checkSelinux(node, machine);
  checkImages(node, machine);
  const admission = [node.flags['kube-apiserver-arg'] ?? []]
    .flat()
    .map((word) => /^-*admission-control-config-file=(.*)/.exec(word)?.[1]);
  for (const path of [...admission, node.flags['pod-security-admission-config-file']])
    if (path && node.command === 'server' && machine.read(path) === undefined)
      throw new Fatal(`kube-apiserver: open ${path}: no such file or directory`);
}

// main.mjs k3s|rke2 TAG server|agent|etcd-snapshot ...
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fatal, listen, note, PROGRAMS, persist, write } from '../cluster/host.mjs';
import { startKubelet } from '../cluster/kubelet.mjs';
import { deriveNode } from './check.mjs';
import { defineChartConfigs, deployCharts, readCharts, watchManifests } from './deploy.mjs';
import { Fatal, Unheeded } from './errors.mjs';
import { describeFlags } from './flags.mjs';
import { checkHost } from './host-checks.mjs';
import { inspectMachine } from './machine.mjs';
import { claimName, findKubeconfig, hasEtcd, joinCluster, prepareServer, startCluster } from './membership.mjs';
import { chooseTunnel } from './network.mjs';
import { readSettings } from './settings.mjs';
import { saveSnapshot } from './snapshot.mjs';

const [product, tag, ...argv] = process.argv.slice(2);
const machine = inspectMachine();
/** Without Kubernetes's programs, a start does all that comes before them, and then only holds its ports. */
const hasCluster = existsSync(PROGRAMS);

/** For the tests: what upstream would derive on this node. */
const report = (node) => write('/lab/log/node.json', JSON.stringify(node), 0o644);

function end(error) {
  if (error instanceof Fatal) fatal(error.message);
  if (!(error instanceof Unheeded)) throw error;
  appendFileSync('/lab/log/unknown', `${product} ${argv[0]}: ${error.message}\n`);
  console.error(`lab: the real program would go on, but the test fails: ${error.message}`);
  process.exit(99);
}

/** As the real controllers do, it acts on changes for as long as the node runs, beginning after it is up. */
async function follow(node, api, { cni }, isFirst) {
  const applyManifests = node.command === 'server' && watchManifests(node, machine, findKubeconfig(node));
  const round = async () => {
    if (applyManifests) await applyManifests();
    if (isFirst) await deployCharts(api, node);
    const cluster = { cni, charts: await readCharts(api) };
    const workloads = cluster.charts.flatMap((chart) => chart.workloads);
    report({ ...node, cluster, workloads, tunnel: chooseTunnel(node, cluster, machine) });
  };
  for (;;) {
    await sleep(2000);
    await persist(() => round().catch(end));
  }
}

async function serveCluster(node) {
  // A server with a datastore of its own ignores `server`.
  const isFirst = !node.flags.server || existsSync(`${node.dataDir}/server/lab-store`);
  const { api, shared } = isFirst ? await startCluster(node) : await joinCluster(node);
  if (isFirst) await persist(() => defineChartConfigs(api));
  await claimName(api, node);
  const roles = node.command === 'agent' ? [] : ['control-plane', ...(hasEtcd(node) ? ['etcd'] : [])];
  await startKubelet(api, {
    name: node.name,
    address: node.address,
    version: tag,
    labels: { ...Object.fromEntries(roles.map((role) => [`node-role.kubernetes.io/${role}`, 'true'])), ...node.labels },
    taints: node.taints,
    hasNetwork: product === 'k3s' && shared.cni !== 'none',
  });
  void follow(node, api, shared, isFirst);
}

async function serve(settings) {
  note(`${settings.command}: starting`);
  const node = deriveNode(settings, machine);
  checkHost(node, machine);
  execFileSync('sh', ['-c', 'modprobe -a overlay br_netfilter nf_conntrack && sysctl -q net.ipv4.ip_forward=1']);
  mkdirSync(`${node.dataDir}/agent`, { recursive: true });
  if (product === 'rke2') {
    const kubectl = `#!/bin/sh\nexec ${PROGRAMS}/kubectl --cache-dir /tmp/kubectl-cache "$@"\n`;
    write(`${node.dataDir}/bin/kubectl`, kubectl, 0o755);
  }
  report(node);
  if (hasCluster) await serveCluster(node);
  else {
    if (node.command === 'server') await prepareServer(node);
    listen(node.apiPort ?? 10250);
  }
  note(`${node.command}: up`);
  if (process.env.NOTIFY_FILE) writeFileSync(process.env.NOTIFY_FILE, 'active\n');
}

try {
  if (argv.includes('--help')) console.log(describeFlags({ product, tag }, argv[0]));
  else {
    const settings = readSettings({ product, tag }, argv, machine);
    await (settings.command === 'etcd-snapshot' ? saveSnapshot(settings, hasCluster) : serve(settings));
  }
} catch (error) {
  end(error);
}

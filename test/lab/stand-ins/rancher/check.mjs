// The stand-ins' reading of flags, config files and manifests, for tests that need no root.
import { readChartConfigs, renderCharts } from './charts.mjs';
import { chooseNodeAddress, chooseTunnel } from './network.mjs';
import { readSettings } from './settings.mjs';

export { Fatal, Unheeded } from './errors.mjs';

/**
 * What a node would do. The first server also gives `cluster`, with the CNI and the bundled charts, for the others to join.
 * Throws `Fatal` where the real program ends, and `Unheeded` where it would ignore something.
 */
export function deriveNode(settings, machine, joined) {
  const own =
    settings.command === 'server'
      ? { cni: settings.cni, charts: renderCharts(settings, readChartConfigs(settings, machine)) }
      : undefined;
  const cluster = joined ?? own;
  return {
    ...settings,
    name: (settings.flags['node-name'] ?? machine.hostname).toLowerCase(),
    address: chooseNodeAddress(settings, machine),
    cluster,
    workloads: cluster?.charts.flatMap(({ workloads }) => workloads),
    tunnel: cluster && chooseTunnel(settings, cluster, machine),
  };
}

/** A machine of which only this is known. The first device has the default route, and every network is a /24. */
function imagineMachine({ files = {}, env = {}, devices = { eth0: ['192.0.2.11'] }, hostname = 'node1' }) {
  const addresses = Object.values(devices).flat();
  const toNetwork = (address) => address.replace(/\d+$/, '');
  return {
    env,
    hostname,
    devices,
    defaultDevice: Object.keys(devices)[0],
    findSource: (target) => addresses.find((address) => toNetwork(address) === toNetwork(target)) ?? addresses[0],
    read: (path) => files[path],
    list: (folder) =>
      Object.keys(files).flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : [])),
  };
}

/** As `deriveNode`, for a command line such as `['rke2', 'server']` on a machine that has just these files. */
export function checkCommand(tag, [program, ...argv], { cluster, ...described } = {}) {
  const machine = imagineMachine(described);
  const settings = readSettings({ product: program.split('/').at(-1), tag }, argv, machine);
  return settings.command === 'etcd-snapshot' ? settings : deriveNode(settings, machine, cluster);
}

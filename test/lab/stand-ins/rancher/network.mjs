// The addresses that a node and its pod network take, for IPv4. Follows k3s's pkg/cli/agent/agent.go and LookupExtInterface in
// pkg/agent/flannel/flannel.go; main.go and pkg/ipmatch/match.go of flannel v0.28; and validateNodeAddressDetection in tigera/operator.
import { BlockList, isIPv4 } from 'node:net';
import { Fatal, Unheeded } from './errors.mjs';
import { splitItems } from './settings.mjs';

const listAddresses = ({ devices }) =>
  Object.entries(devices).flatMap(([device, addresses]) => addresses.map((address) => ({ device, address })));
const findBy = (machine, matches) => listAddresses(machine).find(matches);
const findDevice = (machine, name) => findBy(machine, ({ device }) => device === name);
const findAddress = (machine, wanted) => findBy(machine, ({ address }) => address === wanted);

function findDefault(machine) {
  const found = findDevice(machine, machine.defaultDevice);
  if (found === undefined) throw new Fatal('no default routes found in "/proc/net/route" or "/proc/net/ipv6_route"');
  return found;
}

function findFlannelIface({ flags }, machine) {
  const name = flags['flannel-iface'];
  const found = name ? findDevice(machine, name) : findDefault(machine);
  if (found === undefined) throw new Fatal(`unable to find interface ${name}: route ip+net: no such network interface`);
  return found;
}

/** The node's InternalIP. */
export function chooseNodeAddress(settings, machine) {
  const address = splitItems(settings.flags['node-ip']).find(isIPv4) ?? findFlannelIface(settings, machine).address;
  if (!findAddress(machine, address))
    throw new Fatal(`node IP: "${address}" not found in the host's network interfaces`);
  return address;
}

/** Each name or address in turn, then each pattern against the addresses and then the names, and last a route. */
function matchAsFlannel({ names, patterns, reach }, machine) {
  if (names.length + patterns.length === 0 && reach === undefined) return findDefault(machine);
  const findNamed = (name) =>
    name === '' ? findDefault(machine) : (findAddress(machine, name) ?? findDevice(machine, name));
  const findMatching = (pattern) =>
    findBy(machine, ({ address }) => pattern.test(address)) ?? findBy(machine, ({ device }) => pattern.test(device));
  const found = [
    ...names.map(findNamed),
    ...patterns.map((pattern) => findMatching(new RegExp(pattern))),
    reach && findAddress(machine, machine.findSource(reach)),
  ].find(Boolean);
  if (!found) throw new Fatal('flannel: Failed to find interface to use that matches the interfaces and/or regexes');
  return found;
}

/** Canal's `iface` and `regexIface` become variables, which count only where the arguments lack that flag. */
function readFlannelValues({ minor }, cni, values = {}) {
  const newer = cni === 'canal' && minor >= 30 ? ['--iptables-forward-rules=false', '--ip-blackhole-route'] : [];
  const own = ['--ip-masq', '--kube-subnet-mgr', ...newer];
  const { args = own, iface, regexIface } = values;
  const lost = own.find((word) => !args.includes(word));
  if (lost !== undefined) throw new Unheeded(`flannel.args replaces the chart's list, and so loses ${lost}`);
  const odd = args.find((word) => !own.includes(word) && !/^--iface(-regex|-can-reach)?=/.test(word));
  if (odd !== undefined) throw new Unheeded(`the flannel of 1.${minor} is not known to take ${odd}`);
  const select = (flag, variable) => {
    const given = args.filter((word) => word.startsWith(`--${flag}=`)).map((word) => word.slice(flag.length + 3));
    return given.length === 0 && variable ? [variable] : given;
  };
  return {
    names: select('iface', iface),
    patterns: select('iface-regex', regexIface),
    reach: select('iface-can-reach').at(-1),
  };
}

function matchAsCalico(method = {}, nodeAddress, machine) {
  if (Object.values(method).filter(Boolean).length > 1)
    throw new Fatal('calico: no more than one autodetection method can be specified');
  const ranges = new BlockList();
  for (const [start, bits] of (method.cidrs ?? []).map((range) => range.split('/'))) ranges.addSubnet(start, +bits);
  // Calico goes through the devices from the last to the first.
  const found = listAddresses(machine).findLast(({ device, address }) => {
    if (method.kubernetes) return method.kubernetes === 'NodeInternalIP' && address === nodeAddress;
    if (method.canReach) return address === machine.findSource(method.canReach);
    if (method.interface) return method.interface.split(',').some((pattern) => new RegExp(pattern).test(device));
    return !method.cidrs || ranges.check(address);
  });
  if (found === undefined) throw new Fatal('calico: Unable to auto-detect an IPv4 address');
  return found;
}

/** The device and the address at which other nodes reach this node's pods, or nothing without a bundled CNI. */
export function chooseTunnel(settings, { cni, charts }, machine) {
  if (cni === 'none') return undefined;
  if (settings.product === 'k3s') return findFlannelIface(settings, machine);
  const values = charts.find(({ name }) => name === `rke2-${cni}`)?.values;
  if (values === undefined) return undefined;
  const nodeAddress = chooseNodeAddress(settings, machine);
  if (cni === 'cilium') return findAddress(machine, nodeAddress);
  if (cni === 'calico')
    return matchAsCalico(values.installation?.calicoNetwork?.nodeAddressAutodetectionV4, nodeAddress, machine);
  // The pods of neither chart have a variable with their address, so `$(POD_IP)` is a name like any other.
  return matchAsFlannel(readFlannelValues(settings, cni, values.flannel), machine);
}

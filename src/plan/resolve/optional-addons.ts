import type { Addon } from '../../addons/addon.ts';
import { ADDONS } from '../../addons/addons.ts';
import { describeLeavingOut, findSpecKey } from '../../addons/chosen.ts';
import { findAddonRelease } from '../../catalog/versions.ts';
import type { Distro } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import {
  type AddonChoice,
  type ClusterAddon,
  formatMinor,
  type Lock,
  type Node,
  type Release,
} from '../../model/cluster.ts';
import type { Prediction } from '../../pitfalls/pitfall.ts';
import { capitalize, joinWords } from '../../util/text.ts';
import type { PlanInput } from '../input.ts';
import type { PredictedPitfall } from '../predict.ts';
import { listBusyTcpPorts } from './network.ts';

interface Context {
  input: PlanInput;
  distro: Distro;
  release: Release;
  lock: Lock | undefined;
}

const worksOn = ({ onlyOn }: Addon, { id }: Distro): boolean => onlyOn?.distros.includes(id) ?? true;
const findLocked = ({ lock }: Context, name: string): AddonChoice | undefined =>
  lock?.addons?.find((choice) => choice.name === name);

/** Lists the add-ons without a slot that the spec asks for, with those that they bring, in the order of installation. */
function listWanted(context: Context, bundled: readonly string[]): Addon[] {
  const { input, distro, lock } = context;
  const { spec } = input;
  const named = ADDONS.filter(({ name, impliedBy }) => impliedBy?.isSet(spec) ?? spec.addons?.[name] !== undefined);
  const installed = named.filter(({ name }) => !bundled.includes(name));
  const isNeeded = (addon: Addon): boolean =>
    worksOn(addon, distro) && installed.some(({ dependencies }) => dependencies?.includes(addon.name));
  // The apps of a running cluster may use the bundled storage, so new storage does not displace it.
  const addsStorage =
    input.installed &&
    lock !== undefined &&
    installed.some(({ role, name }) => role === 'storage' && !findLocked(context, name));
  const isKept = ({ name, role }: Addon): boolean =>
    addsStorage === true && role === 'storage' && bundled.includes(name);
  return ADDONS.filter((addon) => named.includes(addon) || isNeeded(addon) || isKept(addon));
}

function choosePort({ facts }: Node, first: number): number {
  const busy = listBusyTcpPorts(facts);
  let port = first;
  while (busy.has(port)) port++;
  return port;
}

function refuse(id: string, addon: Addon, prediction: Omit<Prediction, 'kind'>): PredictedPitfall {
  return { id, prediction: { kind: 'impossible', at: findSpecKey(addon), ...prediction } };
}

function resolveAddon(
  context: Context,
  addon: Addon,
  bundled: boolean,
  firstNode: Node,
): ClusterAddon | PredictedPitfall {
  const { input, distro, release, lock } = context;
  const { name, label, role, releases, onlyOn, hosts } = addon;
  if (onlyOn !== undefined && !worksOn(addon, distro)) {
    const distros = onlyOn.distros.map((id) => DISTROS[id].label);
    return refuse('addon-unusable', addon, {
      message: `${label} is not for ${distro.provider === 'existing' ? 'an existing cluster' : distro.label}, because ${onlyOn.reason}.`,
      fix: `${capitalize(describeLeavingOut(addon))}, or choose the distro ${joinWords(distros, 'or')}.`,
      hasNoAlternative: true,
    });
  }
  const settings = input.spec.addons?.[name] ?? {};
  const userValues =
    typeof settings.values === 'string' ? input.userFiles?.values.get(settings.values) : settings.values;
  const choice = { name, bundled, role, settings, userValues };
  if (bundled || releases === undefined) return choice;
  const locked = findLocked(context, name);
  const lockedVersion = lock?.release.minor === release.minor ? locked?.version : undefined;
  const version = lockedVersion ?? findAddonRelease(releases, release.minor)?.version;
  if (version === undefined)
    return refuse('addon-unavailable', addon, {
      message: `No known release of ${label} fits Kubernetes ${formatMinor(release.minor)}.`,
      fix: '',
    });
  const port = hosts?.workstationPort && (locked?.port ?? choosePort(firstNode, hosts.workstationPort));
  return { ...choice, version, port };
}

/** Resolves the add-ons without a slot. Each keeps its locked version until the Kubernetes minor changes. */
export function resolveOptionalAddons(
  context: Context,
  firstNode: Node,
): { addons?: ClusterAddon[]; predictions: PredictedPitfall[] } {
  const bundled = context.distro.addons.listBundled?.(context.input.spec.config ?? {}) ?? [];
  const results = listWanted(context, bundled).map((addon) =>
    resolveAddon(context, addon, bundled.includes(addon.name), firstNode),
  );
  const predictions = results.filter((result) => 'prediction' in result);
  if (predictions.length === 0) return { addons: results.filter((result) => 'name' in result), predictions };
  // An add-on that another brings is refused under that one's key, and one message for a key is enough.
  const byKey = new Map(predictions.map((item) => [item.prediction.at?.join(), item]));
  return { predictions: [...byKey.values()] };
}

import { getAddon } from '../../addons/addons.ts';
import { findAddonRelease } from '../../catalog/versions.ts';
import type { Distro, ResolvedAddon } from '../../distros/distro.ts';
import { type AddonChoice, formatMinor, formatReleaseName, type Lock, type Release } from '../../model/cluster.ts';
import { SLOTS, type Slot } from '../../model/spec.ts';
import type { Prediction } from '../../pitfalls/pitfall.ts';
import type { PlanInput } from '../input.ts';
import type { PredictedPitfall } from '../predict.ts';

interface Context {
  input: PlanInput;
  distro: Distro;
  release: Release;
  lock: Lock | undefined;
}

/** The CNI slot or the ingress slot: what the spec asks for, what the lock has, and what the distribution offers. */
interface SlotState {
  key: Slot;
  requested: string;
  locked: AddonChoice | null | undefined;
  getOffer(requested: string, release: Release): ResolvedAddon;
}

interface SlotResult {
  /** `undefined` if the spec names something that is not available. */
  choice: AddonChoice | null | undefined;
  /** `default` stands for an earlier choice, which is not this release's default. */
  isKept?: boolean;
  predictions: PredictedPitfall[];
}

function refuse(id: string, message: string, fix = ''): SlotResult {
  return { choice: undefined, predictions: [{ id, prediction: { kind: 'impossible', message, fix } }] };
}

/** Returns the default add-on's name, or `undefined` if the release has none or the user's `config` disables it. */
function findDefault({ input, distro }: Context, slot: SlotState, release: Release): string | undefined {
  const offer = slot.getOffer('default', release);
  const isSwitchedOff = distro.addons.findDisabled?.(input.spec.config ?? {}, release)[slot.key];
  return isSwitchedOff && offer?.bundled ? undefined : offer?.name;
}

/** Whether the locked add-on was chosen as the default. If so, `default` keeps that meaning on any release. */
function isLockedDefault(context: Context, slot: SlotState): boolean {
  const { lock } = context;
  if (lock === undefined || slot.requested !== 'default') return false;
  return lock.keptDefaults?.includes(slot.key) || slot.locked?.name === findDefault(context, slot, lock.release);
}

function reportUnbundled(context: Context, slot: SlotState, name: string): PredictedPitfall {
  const { distro, release, lock, input } = context;
  const { label } = getAddon(name);
  const message = `The lock pins the ${label} bundled with ${distro.label}, which ${formatReleaseName(release)} does not offer for these nodes.`;
  // A cluster is never downgraded, and one that has not been installed has nothing to lose.
  const mayBeRunning = input.installed || release.minor > (lock?.release.minor ?? release.minor);
  const defaultName = slot.getOffer('default', release)?.name;
  const prediction: Prediction = mayBeRunning
    ? {
        kind: 'impossible',
        message,
        fix: `Name another ${slot.key} in the spec, or delete kubeusher.lock to choose again. Either removes the bundled ${label} from a running cluster.`,
        alternative: defaultName === name ? undefined : { [slot.key]: defaultName },
      }
    : {
        kind: 'risk',
        message,
        fix: `kubeusher installs ${label} itself. Do not use these files on a cluster that runs the bundled one.`,
      };
  return { id: 'locked-choice-lost', prediction };
}

function resolveSlot(context: Context, slot: SlotState): SlotResult {
  const { release, lock } = context;
  const { key, requested, locked } = slot;
  const defaultName = findDefault(context, slot, release);
  const isLocked = isLockedDefault(context, slot);
  const name = isLocked ? locked?.name : requested === 'default' ? defaultName : requested;
  const offer = name === undefined ? null : slot.getOffer(name, release);
  const wasKept = lock?.keptDefaults?.includes(key) && offer?.name === locked?.name;
  const isKept = (isLocked || wasKept) && offer?.name !== defaultName;
  if (offer === null) return { choice: null, isKept, predictions: [] };
  if (offer.bundled && defaultName === undefined && offer.name === slot.getOffer('default', release)?.name && !isLocked)
    return refuse(
      'config-conflict',
      `${key} is ${requested}, but config disables it.`,
      'Remove that setting from config.',
    );

  const lockedChoice = locked?.name === offer.name ? locked : undefined;
  // An add-on that kubeusher installs works on every host, so it stays even if the distribution now bundles one.
  if (lockedChoice?.bundled === false && lock?.release.minor === release.minor)
    return { choice: lockedChoice, isKept, predictions: [] };
  const bundled = offer.bundled && lockedChoice?.bundled !== false;
  const predictions = lockedChoice?.bundled && !bundled ? [reportUnbundled(context, slot, offer.name)] : [];
  const { releases, label } = getAddon(offer.name);
  if (bundled || releases === undefined) return { choice: { name: offer.name, bundled }, isKept, predictions };
  const addonRelease = findAddonRelease(releases, release.minor);
  if (addonRelease === undefined)
    return refuse('addon-unavailable', `No known release of ${label} fits Kubernetes ${formatMinor(release.minor)}.`);
  const images = addonRelease.images && { images: addonRelease.images };
  return { choice: { name: offer.name, bundled, version: addonRelease.version, ...images }, isKept, predictions };
}

/**
 * Resolves the CNI and the ingress. The locked add-on, and who installs it, stay the same until the spec's value
 * changes. Only the version of an add-on that kubeusher installs follows the Kubernetes minor.
 */
export function resolveAddons(
  context: Context,
  mayUseSelinux: boolean,
): { addons?: Pick<Lock, 'cni' | 'ingress' | 'keptDefaults'>; predictions: PredictedPitfall[] } {
  const { input, distro, lock } = context;
  // SELinux only steers a new cluster away from a bundled CNI. A running one keeps what it has.
  const avoidsSelinux = mayUseSelinux && !(input.installed && lock?.cni?.bundled);
  const cni = resolveSlot(context, {
    key: 'cni',
    requested: input.spec.cni ?? 'default',
    locked: lock?.cni,
    getOffer: (requested, release) => distro.addons.chooseCni(requested, release, avoidsSelinux),
  });
  const ingress = resolveSlot(context, {
    key: 'ingress',
    requested: input.spec.ingress ?? 'default',
    locked: lock?.ingress,
    getOffer: (requested, release) => distro.addons.chooseIngress(requested, release),
  });
  const predictions = [...cni.predictions, ...ingress.predictions];
  if (cni.choice === undefined || ingress.choice === undefined) return { predictions };
  const kept = SLOTS.filter((key) => ({ cni, ingress })[key].isKept);
  const keptDefaults = kept.length > 0 ? kept : undefined;
  return { addons: { cni: cni.choice, ingress: ingress.choice, keptDefaults }, predictions };
}

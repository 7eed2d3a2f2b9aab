import { getAddon } from '../../addons/addons.ts';
import { addonFor } from '../../catalog/versions.ts';
import type { Distro, Offer } from '../../distros/distro.ts';
import { type AddonChoice, type Lock, minorName, type Release, releaseName } from '../../model/cluster.ts';
import { SLOTS, type Slot } from '../../model/spec.ts';
import type { Forecast } from '../../pitfalls/pitfall.ts';
import type { PlanInput } from '../input.ts';
import type { Foreseen } from '../predict.ts';

interface Context {
  input: PlanInput;
  distro: Distro;
  release: Release;
  lock: Lock | undefined;
}

/** The place of the CNI or of the ingress in a cluster. */
interface SlotState {
  key: Slot;
  answer: string;
  locked: AddonChoice | null | undefined;
  offer(answer: string, release: Release): Offer;
}

interface Chosen {
  /** `undefined` when the answers name something that does not exist. */
  choice: AddonChoice | null | undefined;
  /** `default` stands for an earlier choice, which is not this release's default. */
  isKept?: boolean;
  foreseen: Foreseen[];
}

function refuse(id: string, message: string, fix = ''): Chosen {
  return { choice: undefined, foreseen: [{ id, forecast: { outlook: 'impossible', message, fix } }] };
}

/** `undefined` if the release brings none, or the user's `config` switches it off. */
function defaultOf({ input, distro }: Context, slot: SlotState, release: Release): string | undefined {
  const offer = slot.offer('default', release);
  const isSwitchedOff = distro.addons.findDisabled?.(input.spec.config ?? {}, release)[slot.key];
  return isSwitchedOff && offer?.bundled ? undefined : offer?.name;
}

/** Whether `default` is what led to the lock's choice. It then still means that choice, whatever the release. */
function isLockedDefault(context: Context, slot: SlotState): boolean {
  const { lock } = context;
  if (lock === undefined || slot.answer !== 'default') return false;
  return lock.keptDefaults?.includes(slot.key) || slot.locked?.name === defaultOf(context, slot, lock.release);
}

function reportUnbundled(context: Context, slot: SlotState, name: string): Foreseen {
  const { distro, release, lock, input } = context;
  const { label } = getAddon(name);
  const message = `The lock has ${distro.label}'s own ${label}, which ${releaseName(release)} does not offer for these nodes.`;
  // A cluster is never downgraded, and one that has not been installed has nothing to lose.
  const mayBeRunning = input.installed || release.minor > (lock?.release.minor ?? release.minor);
  const usual = slot.offer('default', release)?.name;
  const forecast: Forecast = mayBeRunning
    ? {
        outlook: 'impossible',
        message,
        fix: `Name another ${slot.key} in the spec, or delete kubeusher.lock to choose anew. Either removes it from a running cluster.`,
        instead: usual === name ? undefined : { [slot.key]: usual },
      }
    : {
        outlook: 'risk',
        message,
        fix: `kubeusher installs ${label} itself. Do not use these files on a cluster that runs the other.`,
      };
  return { id: 'locked-choice-lost', forecast };
}

function choose(context: Context, slot: SlotState): Chosen {
  const { release, lock } = context;
  const { key, answer, locked } = slot;
  const usual = defaultOf(context, slot, release);
  const isLocked = isLockedDefault(context, slot);
  const name = isLocked ? locked?.name : answer === 'default' ? usual : answer;
  const offer = name === undefined ? null : slot.offer(name, release);
  const wasKept = lock?.keptDefaults?.includes(key) && offer?.name === locked?.name;
  const isKept = (isLocked || wasKept) && offer?.name !== usual;
  if (offer === null) return { choice: null, isKept, foreseen: [] };
  if (offer.bundled && usual === undefined && offer.name === slot.offer('default', release)?.name && !isLocked)
    return refuse('config-conflict', `${key} is ${answer}, and config switches that off.`, 'Remove it from config.');

  const same = locked?.name === offer.name ? locked : undefined;
  // Our own works on every host, so it stays even where the distribution could now bring one.
  if (same?.bundled === false && lock?.release.minor === release.minor) return { choice: same, isKept, foreseen: [] };
  const bundled = offer.bundled && same?.bundled !== false;
  const foreseen = same?.bundled && !bundled ? [reportUnbundled(context, slot, offer.name)] : [];
  const { releases, label } = getAddon(offer.name);
  if (bundled || releases === undefined) return { choice: { name: offer.name, bundled }, isKept, foreseen };
  const own = addonFor(releases, release.minor);
  if (own === undefined)
    return refuse('addon-unavailable', `No known release of ${label} fits Kubernetes ${minorName(release.minor)}.`);
  const images = own.images && { images: own.images };
  return { choice: { name: offer.name, bundled, version: own.version, ...images }, isKept, foreseen };
}

/**
 * The CNI and the ingress. Which each one is, and who installs it, stay as the lock has them until the spec's answer
 * changes. Only the version of one that kubeusher installs follows the Kubernetes minor.
 */
export function resolveAddons(
  context: Context,
  mayMeetSelinux: boolean,
): { addons?: Pick<Lock, 'cni' | 'ingress' | 'keptDefaults'>; foreseen: Foreseen[] } {
  const { input, distro, lock } = context;
  // SELinux only steers a new cluster away from a bundled CNI. A running one keeps what it has.
  const avoidsSelinux = mayMeetSelinux && !(input.installed && lock?.cni?.bundled);
  const cni = choose(context, {
    key: 'cni',
    answer: input.spec.cni ?? 'default',
    locked: lock?.cni,
    offer: (answer, release) => distro.addons.chooseCni(answer, release, avoidsSelinux),
  });
  const ingress = choose(context, {
    key: 'ingress',
    answer: input.spec.ingress ?? 'default',
    locked: lock?.ingress,
    offer: (answer, release) => distro.addons.chooseIngress(answer, release),
  });
  const foreseen = [...cni.foreseen, ...ingress.foreseen];
  if (cni.choice === undefined || ingress.choice === undefined) return { foreseen };
  const kept = SLOTS.filter((key) => ({ cni, ingress })[key].isKept);
  const keptDefaults = kept.length > 0 ? kept : undefined;
  return { addons: { cni: cni.choice, ingress: ingress.choice, keptDefaults }, foreseen };
}

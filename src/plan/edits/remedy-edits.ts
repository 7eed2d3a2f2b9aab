import { DISTROS } from '../../distros/distros.ts';
import { swapChanges } from '../../distros/kubeadm/swap.ts';
import { type Change, set } from '../../manifests/draft/change.ts';
import type { Draft } from '../../manifests/draft/draft.ts';
import type { Cluster } from '../../model/cluster.ts';
import { keyName } from '../../spec/yaml-source.ts';
import type { Foreseen } from '../predict.ts';
import { type Difference, findCounterpart, readPath, startsWith } from './differences.ts';
import { type EditedFile, lineOfAdded, lineOfLost } from './edited-file.ts';
import { type Effect, judgeTextEdit } from './text-edits.ts';

const HARDENING_KEYS = ['profile', 'protect-kernel-defaults'];

/** Changes that a pitfall's finding rests on, with the words for an edit that undoes them. */
export interface Guarantee {
  changes: readonly Change[];
  /** What the changes amount to. */
  what: string;
  /** What is at stake without them. */
  message: string;
  /** The proper way to do without them. */
  alternative: string;
}

/** Lists a pitfall's remedy, and what its finding rests on beside that. */
export function listGuarantees(cluster: Cluster, draft: Draft, { id, forecast }: Foreseen): Guarantee[] {
  const { node, outlook, remedy, message } = forecast;
  const own = {
    changes: remedy?.changes(draft) ?? [],
    what: `the remedy for ${id}`,
    message,
    alternative: `To go without that remedy, add ${id} to skip.`,
  };
  // Its remedy is among kubeadm's own steps, and skip only chooses the other of two.
  if (node !== undefined && id === 'swap-on' && (outlook === 'prevented' || outlook === 'note'))
    return [{ ...own, changes: swapChanges(cluster, node), alternative: 'The spec decides whether swap is kept.' }];
  if (node === undefined || id !== 'cis-host-unprepared' || remedy === undefined) return [own];
  const hardening = {
    changes: HARDENING_KEYS.flatMap((key) =>
      DISTROS[cluster.distro].config
        .findTargets(cluster, key, node)
        .map((at) => set(at, node.config?.[key] ?? cluster.config[key])),
    ),
    what: 'the hardening',
    message: "The spec's config asks for a hardened node.",
    alternative: "To go without it, change the spec's config.",
  };
  return [own, hardening];
}

export function fileOf(change: Change): string | undefined {
  return 'at' in change ? change.at.file : 'file' in change ? change.file : undefined;
}

/** Lists the values of this change that the edit has taken away. Another image, such as a mirror's, is no loss. */
export function listLosses(change: Change, { yaml }: EditedFile): Difference[] {
  if (yaml === undefined || change.op === 'step' || change.op === 'remove') return [];
  if (!('at' in change)) return yaml.lost;
  const { document, path } = change.at;
  const object = yaml.planned.find(({ value }) => document === undefined || value.kind === document);
  const items = [readPath(object?.value, path)].flat();
  const start = change.op === 'append' ? [...path, findCounterpart([change.value], 0, items)] : path;
  return yaml.lost.filter(
    (lost) => lost.object === object && startsWith(lost.path, start) && lost.path.at(-1) !== 'image',
  );
}

/** `selinux: true`, or `disable: traefik` for an item of a list. */
export function formatSetting({ path, value }: Difference): string {
  return `${keyName(typeof path.at(-1) === 'number' ? path.slice(0, -1) : path)}: ${String(value)}`;
}

/** `undefined` if the file as it is shipped still has this change. */
export function judgeChange(change: Change, edited: EditedFile): Effect | undefined {
  if (edited.fault !== undefined) return { line: edited.fault.line ?? 1 };
  if (edited.yaml === undefined) return judgeTextEdit(edited);
  const [lost] = listLosses(change, edited);
  if (lost !== undefined) return { line: lineOfLost(lost), setting: formatSetting(lost) };
  // A switch that the plan leaves to its default, which is on.
  const isUnset = change.op === 'set' && change.value === undefined;
  const off = edited.yaml.added.find(
    ({ path, value }) => isUnset && startsWith(path, change.at.path) && value === false,
  );
  return off && { line: lineOfAdded(off), setting: formatSetting({ ...off, value: true }) };
}

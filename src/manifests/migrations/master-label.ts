import { isCustomApi } from '../../catalog/api-groups.ts';
import type { Finding } from '../../model/finding.ts';
import type { Cursor } from '../edit/cursor.ts';
import { openEmbeddedFile } from '../edit/embedded.ts';
import { locateObject, type ManifestFile } from '../edit/manifest-file.ts';
import { CONTROL_PLANE, FIRST_WITH_NEW_TAINT, MASTER } from './node-labels.ts';

/** Helm's parameters put a backslash before each dot of a key. */
const HAS_MASTER = /node-role\\*\.kubernetes\\*\.io\/master\b/;
const HAS_CONTROL_PLANE = /node-role\\*\.kubernetes\\*\.io\/control-plane\b/;
/** Below these keys, the label is put on a node, or is spoken of, and selects nothing. */
const OTHER_USES = /^((node[_-]?)?(taints?|labels?)|annotations|description|expr|command|args|status)$/i;

interface MasterUse {
  at: Cursor;
  isToleration: boolean;
}

/** Returns the part within which the control-plane label makes up for this one: its tolerations, or its terms. */
function findScope(at: Cursor): Cursor {
  const depth = at.path.findLastIndex((key) =>
    /tolerations$|nodeAffinity$|^nodeSelectorTerms$|^parameters$/i.test(`${key}`),
  );
  const isInListItem =
    typeof at.path.at(-2) === 'number' && typeof at.path.at(-1) === 'string' && at.path.at(-1) !== MASTER;
  let scope = isInListItem ? at.parent.parent : at.parent;
  while (depth >= 0 && scope.path.length > depth + 1) scope = scope.parent;
  return scope;
}

function toUse(at: Cursor): MasterUse[] {
  const scope = findScope(at);
  const isToleration = at.path.some((key) => /toleration/i.test(`${key}`)) || at.parent.at('effect').exists;
  const toleratesAll = (item: Cursor): boolean => !item.at('key').text && item.at('operator').text === 'Exists';
  const isCovered = HAS_CONTROL_PLANE.test(JSON.stringify(scope.value)) || scope.items().some(toleratesAll);
  return isCovered ? [] : [{ at, isToleration }];
}

/** `readsAnyString` also accepts a selector that is written as a string, which elsewhere is likely a command. */
function findMasterUses(at: Cursor, readsAnyString: boolean): MasterUse[] {
  const { text, path } = at;
  const name = String(path.at(-1) ?? '');
  if (OTHER_USES.test(name)) return [];
  if (name === MASTER) return toUse(at);
  if (text === undefined)
    return [...at.items(), ...at.keys().map((key) => at.at(key))].flatMap((child) =>
      findMasterUses(child, readsAnyString),
    );
  if (!HAS_MASTER.test(text)) return [];
  const roots = /:\s/.test(text) ? openEmbeddedFile(at, '').file.roots : [];
  if (roots.length > 0) return roots.flatMap((root) => findMasterUses(root, false));
  return (name === 'key' && text === MASTER) || (readsAnyString && !/\bkubectl\b/.test(text)) ? toUse(at) : [];
}

function describeUse({ isToleration }: MasterUse): Pick<Finding, 'id' | 'message' | 'fix'> {
  return isToleration
    ? {
        id: 'toleration-outdated',
        message: `This tolerates ${MASTER}, but from 1.${FIRST_WITH_NEW_TAINT} control plane nodes have the taint ${CONTROL_PLANE}.`,
        fix: `Add a toleration for ${CONTROL_PLANE} next to it.`,
      }
    : {
        id: 'label-outdated',
        message: `This selects the label ${MASTER}, which kubeadm does not set from 1.${FIRST_WITH_NEW_TAINT}.`,
        fix: `Select ${CONTROL_PLANE} instead.`,
      };
}

/**
 * Reports the `master` label and toleration where the meaning of a field is not known, so that it cannot be edited: in
 * custom kinds, in Helm values, and in other YAML that is not an object.
 */
export function reportMasterLabels(file: ManifestFile, to: number): Finding[] {
  if (to < FIRST_WITH_NEW_TAINT || !HAS_MASTER.test(file.text)) return [];
  const toFinding = (use: MasterUse): Finding => ({
    ...describeUse(use),
    severity: 'warning',
    file: file.path,
    line: use.at.line,
  });
  const inObjects = file.objects.flatMap((object) => {
    const { root, kind, apiVersion } = object;
    // Flux reads a release's values from a ConfigMap.
    const values =
      kind === 'ConfigMap'
        ? root
            .at('data')
            .keys()
            .filter((key) => /values/i.test(key))
        : [];
    const uses = isCustomApi(apiVersion)
      ? findMasterUses(root, true)
      : values.flatMap((key) => findMasterUses(root.at('data', key), false));
    return uses.map((use) => ({ ...toFinding(use), ...locateObject(object, use.at) }));
  });
  const isObject = (root: Cursor): boolean =>
    [root, root.at(0)].some((at) => at.at('apiVersion').exists && at.at('kind').exists);
  const others = file.roots.filter((root) => !isObject(root)).flatMap((root) => findMasterUses(root, false));
  return [...inObjects, ...others.map(toFinding)];
}

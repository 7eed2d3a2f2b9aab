import { PSP_FILE } from '../../addons/pod-security.ts';
import { getValueAt, POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../model/spec.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { type Difference, listDifferences, readPath } from './differences.ts';
import { type EditedFile, findAddedLine, findLostLine } from './edited-file.ts';
import { formatSetting } from './remedy-edits.ts';
import { type EditEffect, listStatements } from './text-edits.ts';
import { readObjects } from './yaml-objects.ts';

const ENFORCE = /(^|[./])enforce$/;
/** These keys do not affect which pods are admitted. */
const NOT_ENFORCING = /(^|[./])((audit|warn)(-version)?|apiVersion)$|^metadata\.labels\.(?!pod-security)/;
/** API server settings, in any distribution's syntax, that replace the level or turn Pod Security admission off. */
const OVERRIDES =
  /disable-admission-plugins.*PodSecurity|\bPodSecurity=false|admission-control-config-file|pod_security_configuration/s;

const getStrictness = (level: unknown): number => POD_SECURITY_LEVELS.indexOf(level as PodSecurityLevel);

/** Returns this value's path inside a PodSecurityConfiguration, or `undefined` if it is not inside one. */
export function findAdmissionKey({ object, path }: Difference): string | undefined {
  const depth = path.findIndex(
    (_, at) => getValueAt(readPath(object.value, path.slice(0, at)), 'kind') === 'PodSecurityConfiguration',
  );
  return depth < 0 ? undefined : formatKeyPath(path.slice(depth));
}

function checkLostValue(path: string, lost: Difference): EditEffect {
  const [key, now] = [formatKeyPath(lost.path), lost.other.value];
  const isCertain =
    path === PSP_FILE
      ? lost.other.object === undefined || (lost.value === false && now === true)
      : !key.endsWith('enforce-version') && !(ENFORCE.test(key) && getStrictness(now) > getStrictness(lost.value));
  return { line: findLostLine(lost), ...(isCertain && { setting: formatSetting(lost) }) };
}

function checkAddedValue(path: string, added: Difference, level: PodSecurityLevel): EditEffect[] {
  const [key, line] = [formatKeyPath(added.path), findAddedLine(added)];
  if (OVERRIDES.test(`${key}=${added.value}`) && level !== 'privileged')
    return [{ line, setting: `podSecurity: ${level}` }];
  const exempts =
    findAdmissionKey(added)?.startsWith('exemptions.') ||
    (added.object.value.kind === 'Namespace' && ENFORCE.test(key) && getStrictness(added.value) < getStrictness(level));
  return exempts || (path === PSP_FILE && !NOT_ENFORCING.test(key)) ? [{ line }] : [];
}

/**
 * Checks how an edit affects the Pod Security level. The settings that enforce the level are found by comparing with
 * `withoutLevel`, the file's text in a plan without a level, so no distribution has to list them.
 */
export function checkPodSecurityEdit(
  edited: EditedFile,
  level: PodSecurityLevel,
  withoutLevel: string | undefined,
): EditEffect[] {
  const { path, yaml, parseError, planned, shipped } = edited;
  const enforcesLevel = planned !== withoutLevel || path === PSP_FILE;
  if (parseError !== undefined) return enforcesLevel ? [{ line: parseError.line ?? 1 }] : [];
  if (yaml === undefined) {
    const others = [withoutLevel ?? '', shipped].flatMap(listStatements).map(({ text }) => text);
    const lost = listStatements(planned).find(({ text }) => !others.includes(text));
    const override = listStatements(shipped).find(({ text }) => OVERRIDES.test(text) && !planned.includes(text));
    const line = lost ? Math.min(lost.line, shipped.split('\n').length) : override?.line;
    return line === undefined ? [] : [{ line }];
  }
  const levelSettings = listDifferences(
    yaml.planned,
    path === PSP_FILE ? [] : readObjects(withoutLevel ?? '', edited.file),
  );
  const losses = yaml.lost.filter(
    (lost) =>
      !NOT_ENFORCING.test(formatKeyPath(lost.path)) &&
      levelSettings.some(
        ({ object, path: at }) => object === lost.object && formatKeyPath(at) === formatKeyPath(lost.path),
      ),
  );
  return [
    ...losses.map((lost) => checkLostValue(path, lost)),
    ...yaml.added.flatMap((added) => checkAddedValue(path, added, level)),
  ];
}

import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from '../apis/conversion.ts';
import { choosePortKey, convertBackend, convertIngressSpec, convertPath, convertRule } from '../apis/ingress.ts';
import { hasOldFieldName, movePath, type OldType } from '../apis/moved-fields.ts';
import { findSideEffectsBlocker, writeOldWebhookDefaults } from '../apis/webhooks.ts';
import { type CrdShape, planCrdValue } from './crd-patches.ts';

/** The objects that a JSON patch applies to. `crd` is set for CRDs that are known, and all have the same shape. */
export interface PatchedType extends OldType {
  crd?: CrdShape;
}

type Warn = Conversion['warn'];
type Edit = () => void;

const INGRESS_VALUES: [RegExp, (value: Cursor, warn: Warn) => void][] = [
  [/^\/spec$/, convertIngressSpec],
  [/\/(backend|defaultBackend)$/, convertBackend],
  [/\/paths\/[\d-]+$/, convertPath],
  [/\/paths$/, (paths, warn) => paths.items().forEach((path) => void convertPath(path, warn))],
  [/\/http$/, (http, warn) => convertIngressValue('/paths', http.at('paths'), warn)],
  [/\/rules\/[\d-]+$/, convertRule],
  [/\/rules$/, (rules, warn) => rules.items().forEach((rule) => void convertRule(rule, warn))],
];

function convertIngressValue(path: string, value: Cursor, warn: Warn): void {
  INGRESS_VALUES.find(([pattern]) => pattern.test(path))?.[1](value, warn);
  if (!path.endsWith('/service/port') || value.text === undefined) return;
  // The whole port is replaced, since the base may have a name where the patch has a number.
  value.set({ [choosePortKey(value)]: choosePortKey(value) === 'number' ? Number(value.text) : value.text });
}

function planWebhookValue(value: Cursor): Edit | undefined {
  const webhooks = value.isMap ? [value] : value.items();
  if (webhooks.flatMap(findSideEffectsBlocker).length > 0) return undefined;
  return () => webhooks.forEach(writeOldWebhookDefaults);
}

function planValue(
  operation: Cursor,
  type: PatchedType,
  path: string,
  isReshaped: boolean,
  warn: Warn,
): Edit | undefined {
  const { kind } = type;
  const value = operation.at('value');
  if (kind === 'Ingress') return () => convertIngressValue(path, value, warn);
  if (kind === 'CustomResourceDefinition') return planCrdValue(operation, path, type.crd, warn);
  if (kind.endsWith('WebhookConfiguration') && isReshaped) return planWebhookValue(value);
  // A metric's `target.type` depends on which of its values are set, so only a value that is there can be changed.
  const changesKeys = path !== operation.at('path').text && !/^(replace|test)$/.test(operation.at('op').text ?? '');
  return isReshaped || changesKeys || hasOldFieldName(type, JSON.stringify(value.value) ?? '') ? undefined : () => {};
}

/** Returns the edit that converts one operation of a JSON patch, or `undefined` if the new version has no equivalent. */
export function planOperation(operation: Cursor, type: PatchedType, warn: Warn): Edit | undefined {
  const [path, from] = [operation.at('path'), operation.at('from')];
  const indexes = type.crd === undefined ? [undefined] : Array.from({ length: type.crd.versionCount }, (_, i) => i);
  const [first, ...others] = indexes.map((index) => ({
    path: movePath(type, path.text ?? '', 'pointer', index),
    from: movePath(type, from.text ?? '', 'pointer', index),
  }));
  if (first?.path === undefined || first.from === undefined) return undefined;
  const [newPath, newFrom] = [first.path.path, first.from.path];
  const convertValue = planValue(operation, type, newPath, first.path.isReshaped, warn);
  // What a CRD's versions used to share is now patched in each of them.
  const copies = others.filter((other) => other.path?.path !== newPath);
  if (convertValue === undefined || (copies.length > 0 && path.text === '/spec/version')) return undefined;
  return () => {
    convertValue();
    if (path.isSet) path.set(newPath);
    if (from.isSet) from.set(newFrom);
    const [op, value] = [operation.at('op').text, operation.at('value').value];
    for (const copy of copies)
      operation.parent.append({ op, from: copy.from?.path || undefined, path: copy.path?.path, value });
  };
}

/** Whether the operation can be meant only for the old version. */
export function usesOldFields(operation: Cursor, type: OldType): boolean {
  const paths = ['path', 'from'].map((key) => operation.at(key).text ?? '');
  if (paths.some((path) => /^\/metadata\b|^\/spec\/versions\b/.test(path))) return false;
  return (
    paths.some((path) => movePath(type, path, 'pointer')?.path !== path) ||
    hasOldFieldName(type, JSON.stringify(operation.at('value').value) ?? '')
  );
}

export const setsApiVersion = (operation: Cursor): boolean =>
  operation.at('path').text === '/apiVersion' && operation.at('op').text !== 'test';

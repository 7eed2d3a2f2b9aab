import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from './conversion.ts';

/** In an Ingress, a port that consists of digits is a port number, even in quotes. */
export function choosePortKey(port: Cursor): 'number' | 'name' {
  return /^\d+$/.test(port.text ?? '') ? 'number' : 'name';
}

export function convertBackend(backend: Cursor, warn: Conversion['warn']): void {
  const [name, port] = [backend.at('serviceName'), backend.at('servicePort')];
  if (!name.exists && !port.exists) return;
  if (/[${]/.test(port.text ?? '')) {
    warn(
      'port-placeholder',
      port,
      `${port.text} was treated as a port name.`,
      'If this placeholder stands for a port number, change the key from name to number.',
    );
  }
  const key = choosePortKey(port);
  if (key === 'number') port.set(Number(port.text));
  backend.replaceKeys(['serviceName', 'servicePort'], {
    service: { name: name.takeExcerpt(), port: port.exists ? { [key]: port.takeExcerpt() } : undefined },
  });
}

export function convertPath(path: Cursor, warn: Conversion['warn']): void {
  convertBackend(path.at('backend'), warn);
  // This is the only path type that leaves the matching to the ingress controller, as the old API did.
  if (path.isMap) path.at('pathType').setDefault('ImplementationSpecific', ['path']);
}

export function convertRule(rule: Cursor, warn: Conversion['warn']): void {
  for (const path of rule.at('http', 'paths').items()) convertPath(path, warn);
}

export function convertIngressSpec(spec: Cursor, warn: Conversion['warn']): void {
  convertBackend(spec.at('backend'), warn);
  spec.at('backend').rename('defaultBackend');
  for (const rule of spec.at('rules').items()) convertRule(rule, warn);
}

export function convertIngress({ spec, addDetail, warn }: Conversion): void {
  convertIngressSpec(spec, warn);
  addDetail('converted its backends and path types');
}

import { detect } from '../host/facts/detect.ts';
import type { Host } from '../host/host.ts';
import { createLocalHost } from '../host/transport/local-host.ts';
import { createSshHost } from '../host/transport/ssh-host.ts';
import { createTreeHost } from '../host/transport/tree-host.ts';
import { InputError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';
import { LOCAL } from '../model/spec.ts';
import { parseNodeHost } from '../spec/fields.ts';
import type { OperationContext } from './context.ts';
import { parseFlag } from './flag-value.ts';

export interface DetectOptions {
  root?: string;
  host?: string;
}

function selectHost({ root, host }: DetectOptions): Host {
  if (root !== undefined && host !== undefined) {
    throw new InputError('usage', '--root and --host cannot be used together.', 'Use only one of them.');
  }
  if (root !== undefined) return createTreeHost(root);
  const name = parseFlag('--host', host, parseNodeHost) ?? LOCAL;
  return name === LOCAL ? createLocalHost() : createSshHost(name);
}

/** Reads the facts of this machine, of another over ssh, or of a copied file tree. */
export function detectHost(options: DetectOptions, { signal }: OperationContext): Promise<Facts> {
  return detect(selectHost(options), { signal, toolVersions: true });
}

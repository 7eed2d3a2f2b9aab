import { detect } from '../host/facts/detect.ts';
import type { Host } from '../host/host.ts';
import { localHost } from '../host/transport/local-host.ts';
import { sshHost } from '../host/transport/ssh-host.ts';
import { treeHost } from '../host/transport/tree-host.ts';
import { InputError } from '../model/errors.ts';
import { LOCAL } from '../model/spec.ts';
import { destination } from '../spec/fields.ts';
import { factsLines } from '../ui/reports/facts.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { parseFlag } from './flag-value.ts';

interface Flags {
  root?: string;
  host?: string;
}

function hostOf({ root, host }: Flags): Host {
  if (root !== undefined && host !== undefined) {
    throw new InputError('usage', '--root and --host name two different hosts.', 'Give one of them.');
  }
  if (root !== undefined) return treeHost(root);
  const name = parseFlag('--host', host, destination) ?? LOCAL;
  return name === LOCAL ? localHost() : sshHost(name);
}

export async function detectCommand(flags: Flags, { signal }: Terminal): Promise<Report> {
  const facts = await detect(hostOf(flags), { signal, toolVersions: true });
  return { exitCode: EXIT.fine, data: facts, lines: factsLines(facts) };
}

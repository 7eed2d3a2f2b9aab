import { lstatSync, readlinkSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { describeFileError } from '../../spec/text-file.ts';
import type { Host } from '../host.ts';
import {
  ABSENT,
  describeProbe,
  failed,
  file,
  found,
  listWithFollowUps,
  type Probe,
  type ProbeAnswer,
} from '../probe.ts';
import { readKernelFile, readMacAddresses } from './kernel-files.ts';
import { type PathResolver, probeDisk, readLocalFile } from './local-files.ts';
import { BASE_BIN_DIRS, EXTRA_BIN_DIRS } from './search-path.ts';

const MAX_LINKS = 40;
const HOST_MARKERS = ['etc', 'proc', 'sys', 'usr/lib/os-release', 'System/Library/CoreServices'];

function checkTree(dir: string): void {
  const makeError = (message: string): InputError =>
    new InputError('invalid-root', message, "Pass the directory that contains the host's etc, proc and sys.", {
      file: dir,
    });
  let isTree: boolean;
  try {
    if (!statSync(dir).isDirectory()) throw new Error('it is not a folder');
    isTree = HOST_MARKERS.some((marker) => lstatSync(join(dir, marker), { throwIfNoEntry: false }) !== undefined);
  } catch (error) {
    throw makeError(`Cannot read this directory: ${describeFileError(error)}.`);
  }
  if (!isTree) throw makeError("This is not a copy of a host's files: it has no etc/os-release, proc or sys.");
}

/** Resolves symbolic links as a chroot would, so that neither an absolute link nor `..` leads out of the tree. */
function resolveInTree(root: string, path: string): string {
  const pending = path.split('/');
  let resolved: string[] = [];
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    if (part === '..') resolved.pop();
    if (part === '' || part === '.' || part === '..') continue;
    const localPath = join(root, ...resolved, part);
    if (!lstatSync(localPath).isSymbolicLink()) {
      resolved.push(part);
      continue;
    }
    if (++links > MAX_LINKS) throw new Error('its symbolic links form a loop');
    const target = readlinkSync(localPath);
    if (target.startsWith('/')) resolved = [];
    pending.unshift(...target.split('/'));
  }
  return join(root, ...resolved);
}

function answerProbe(probe: Probe, locate: PathResolver): ProbeAnswer {
  if ('path' in probe) return probeDisk(probe, locate);
  if (probe.kind === 'macs') return readMacAddresses(locate);
  if (probe.kind === 'kernel-file') {
    const release = probeDisk(file('/proc/sys/kernel/osrelease'), locate);
    return readKernelFile(probe, release.state === 'found' ? release.text.trim() : undefined, locate);
  }
  if (probe.kind === 'output')
    return failed(`Nothing is run in a copied tree, and this takes ${describeProbe(probe)}.`);
  if (probe.kind !== 'program') return failed('Only a running host can tell.');
  const hasAny = (paths: string[]): boolean =>
    paths.some((path) => probeDisk({ kind: 'path', path }, locate).state === 'found');
  if (hasAny([...BASE_BIN_DIRS, ...EXTRA_BIN_DIRS].map((folder) => `${folder}/${probe.name}`))) return found();
  return hasAny(BASE_BIN_DIRS) ? ABSENT : failed('The tree has no /usr/bin.');
}

/** Creates a read-only `Host` for a full or partial copy of a host's files. */
export function createTreeHost(dir: string): Host {
  checkTree(dir);
  const root = resolve(dir);
  const locate: PathResolver = (path) => resolveInTree(root, path);
  return {
    name: dir,
    read: (path) => readLocalFile(path, locate),
    write: (path) => Promise.reject(new Error(`Cannot write ${path}: a copied tree is read-only`)),
    run: async () => ({ exitCode: 127, stdout: '', stderr: 'Nothing is run in a copied tree.\n' }),
    readProbes: async (probes) => ({
      live: false,
      answers: new Map(probes.flatMap(listWithFollowUps).map((probe) => [probe, answerProbe(probe, locate)])),
    }),
  };
}

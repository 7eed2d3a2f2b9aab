import { lstatSync, readlinkSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { describeFileError } from '../../spec/text-file.ts';
import type { Host } from '../host.ts';
import { ABSENT, type Answer, failed, file, found, type Probe, subject, withFollowUps } from '../probe.ts';
import { kernelFileFromDisk, macsFromDisk } from './kernel-files.ts';
import { answerFromDisk, type Locate, readLocalFile } from './local-files.ts';
import { BASE_FOLDERS, EXTRA_FOLDERS } from './search-path.ts';

const MAX_LINKS = 40;
const HOST_MARKERS = ['etc', 'proc', 'sys', 'usr/lib/os-release', 'System/Library/CoreServices'];

function checkTree(dir: string): void {
  const makeError = (message: string): InputError =>
    new InputError('invalid-root', message, "Give the directory that contains the host's etc, proc and sys.", {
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

function answerProbe(probe: Probe, locate: Locate): Answer {
  if ('path' in probe) return answerFromDisk(probe, locate);
  if (probe.kind === 'macs') return macsFromDisk(locate);
  if (probe.kind === 'kernel-file') {
    const release = answerFromDisk(file('/proc/sys/kernel/osrelease'), locate);
    return kernelFileFromDisk(probe, release.state === 'found' ? release.text.trim() : undefined, locate);
  }
  if (probe.kind === 'output') return failed(`Nothing is run in a copied tree, and this takes ${subject(probe)}.`);
  if (probe.kind !== 'program') return failed('Only a running host can tell.');
  const hasAny = (paths: string[]): boolean =>
    paths.some((path) => answerFromDisk({ kind: 'path', path }, locate).state === 'found');
  if (hasAny([...BASE_FOLDERS, ...EXTRA_FOLDERS].map((folder) => `${folder}/${probe.name}`))) return found();
  return hasAny(BASE_FOLDERS) ? ABSENT : failed('The tree has no /usr/bin.');
}

/** Creates a read-only `Host` for a full or partial copy of a host's files. */
export function treeHost(dir: string): Host {
  checkTree(dir);
  const root = resolve(dir);
  const locate: Locate = (path) => resolveInTree(root, path);
  return {
    name: dir,
    read: (path) => readLocalFile(path, locate),
    write: (path) => Promise.reject(new Error(`Cannot write ${path}: a copied tree is read-only`)),
    run: async () => ({ exitCode: 127, stdout: '', stderr: 'Nothing is run in a copied tree.\n' }),
    survey: async (probes) => ({
      live: false,
      answers: new Map(probes.flatMap(withFollowUps).map((probe) => [probe, answerProbe(probe, locate)])),
    }),
  };
}

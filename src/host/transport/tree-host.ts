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
const SIGNS_OF_A_HOST = ['etc', 'proc', 'sys', 'usr/lib/os-release', 'System/Library/CoreServices'];

function checkTree(dir: string): void {
  const refuse = (message: string): InputError =>
    new InputError('invalid-root', message, "Give the folder that holds the host's etc, proc and sys.", { file: dir });
  let isTree: boolean;
  try {
    if (!statSync(dir).isDirectory()) throw new Error('it is not a folder');
    isTree = SIGNS_OF_A_HOST.some((sign) => lstatSync(join(dir, sign), { throwIfNoEntry: false }) !== undefined);
  } catch (error) {
    throw refuse(`Cannot read it: ${describeFileError(error)}.`);
  }
  if (!isTree) throw refuse("This is not a copy of a host's files: it has no etc/os-release, proc or sys.");
}

/** Resolves links as a chroot would, so that neither an absolute one nor `..` leads to this machine's files. */
function locateIn(root: string, path: string): string {
  const pending = path.split('/');
  let resolved: string[] = [];
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    if (part === '..') resolved.pop();
    if (part === '' || part === '.' || part === '..') continue;
    const place = join(root, ...resolved, part);
    if (!lstatSync(place).isSymbolicLink()) {
      resolved.push(part);
      continue;
    }
    if (++links > MAX_LINKS) throw new Error('its symbolic links form a loop');
    const target = readlinkSync(place);
    if (target.startsWith('/')) resolved = [];
    pending.unshift(...target.split('/'));
  }
  return join(root, ...resolved);
}

function answer(probe: Probe, locate: Locate): Answer {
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

/** A copy of a host's files, in whole or in part. It is only read. */
export function treeHost(dir: string): Host {
  checkTree(dir);
  const root = resolve(dir);
  const locate: Locate = (path) => locateIn(root, path);
  return {
    name: dir,
    read: (path) => readLocalFile(path, locate),
    write: (path) => Promise.reject(new Error(`Cannot write ${path}: a copied tree is only read`)),
    run: async () => ({ exitCode: 127, stdout: '', stderr: 'Nothing is run in a copied tree.\n' }),
    survey: async (probes) => ({
      live: false,
      answers: new Map(probes.flatMap(withFollowUps).map((probe) => [probe, answer(probe, locate)])),
    }),
  };
}

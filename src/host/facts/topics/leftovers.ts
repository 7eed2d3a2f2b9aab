import { exists, folder, subject } from '../../probe.ts';
import { type Answers, linesOf, sorted, type Topic } from '../answers.ts';
import { attempt } from '../draft.ts';

const DIRECTORIES = ['/etc/kubernetes/manifests', '/var/lib/etcd'].map((path) => ({
  entries: folder(path),
  presence: exists(path),
}));
const FILES = ['/etc/kubernetes/bootstrap-kubelet.conf', '/etc/kubernetes/pki/ca.crt'].map(exists);
const VAR_LIB = exists('/var/lib');

function listLeftovers(answers: Answers): string[] {
  // Hidden files do not count, because the kubelet's package installs one.
  const nonEmpty = DIRECTORIES.map(({ entries }) => entries).filter((entries) =>
    linesOf(answers.peek(entries) ?? '').some((name) => !name.startsWith('.')),
  );
  const paths = [...nonEmpty, ...FILES.filter((probe) => answers.peek(probe) !== undefined)].map(subject);
  if (paths.length === 0) answers.needCopied(VAR_LIB);
  return sorted(paths);
}

function listUnreadableDirectories(answers: Answers): string[] {
  answers.needCopied(VAR_LIB);
  return DIRECTORIES.filter(
    ({ entries, presence }) => answers.peek(presence) !== undefined && answers.hasFailed(entries),
  ).map(({ entries }) => subject(entries));
}

export const leftovers: Topic<'leftovers'> = {
  probes: [...DIRECTORIES.flatMap(({ entries, presence }) => [entries, presence]), ...FILES, VAR_LIB],
  interpret: (answers) => ({
    leftovers: {
      found: attempt(() => listLeftovers(answers)),
      closed: attempt(() => listUnreadableDirectories(answers)),
    },
  }),
};

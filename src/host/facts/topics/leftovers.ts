import { describeProbe, exists, folder } from '../../probe.ts';
import { catchUnknown } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, type Topic, toSortedUnique } from '../probe-answers.ts';

const DIRECTORIES = ['/etc/kubernetes/manifests', '/var/lib/etcd'].map((path) => ({
  entries: folder(path),
  presence: exists(path),
}));
const FILES = ['/etc/kubernetes/bootstrap-kubelet.conf', '/etc/kubernetes/pki/ca.crt'].map(exists);
const VAR_LIB = exists('/var/lib');

function listLeftovers(answers: ProbeAnswers): string[] {
  // Hidden files do not count, because the kubelet's package installs one.
  const nonEmpty = DIRECTORIES.map(({ entries }) => entries).filter((entries) =>
    splitNonBlankLines(answers.getOptionalText(entries) ?? '').some((name) => !name.startsWith('.')),
  );
  const paths = [...nonEmpty, ...FILES.filter((probe) => answers.getOptionalText(probe) !== undefined)].map(
    describeProbe,
  );
  if (paths.length === 0) answers.requireCopied(VAR_LIB);
  return toSortedUnique(paths);
}

function listUnreadableDirectories(answers: ProbeAnswers): string[] {
  answers.requireCopied(VAR_LIB);
  return DIRECTORIES.filter(
    ({ entries, presence }) => answers.getOptionalText(presence) !== undefined && answers.hasFailed(entries),
  ).map(({ entries }) => describeProbe(entries));
}

export const leftoversTopic: Topic<'leftovers'> = {
  probes: [...DIRECTORIES.flatMap(({ entries, presence }) => [entries, presence]), ...FILES, VAR_LIB],
  interpret: (answers) => ({
    leftovers: {
      found: catchUnknown(() => listLeftovers(answers)),
      closed: catchUnknown(() => listUnreadableDirectories(answers)),
    },
  }),
};

import { exists, folder, subject } from '../../probe.ts';
import { type Answers, linesOf, sorted, type Topic } from '../answers.ts';
import { attempt } from '../draft.ts';

const FOLDERS = ['/etc/kubernetes/manifests', '/var/lib/etcd'].map((path) => ({
  names: folder(path),
  itself: exists(path),
}));
const FILES = ['/etc/kubernetes/bootstrap-kubelet.conf', '/etc/kubernetes/pki/ca.crt'].map(exists);
const VAR_LIB = exists('/var/lib');

function found(answers: Answers): string[] {
  // The kubelet's package brings a hidden file.
  const filled = FOLDERS.map(({ names }) => names).filter((names) =>
    linesOf(answers.peek(names) ?? '').some((name) => !name.startsWith('.')),
  );
  const paths = [...filled, ...FILES.filter((probe) => answers.peek(probe) !== undefined)].map(subject);
  if (paths.length === 0) answers.needCopied(VAR_LIB);
  return sorted(paths);
}

function closed(answers: Answers): string[] {
  answers.needCopied(VAR_LIB);
  return FOLDERS.filter(({ names, itself }) => answers.peek(itself) !== undefined && answers.hasFailed(names)).map(
    ({ names }) => subject(names),
  );
}

export const leftovers: Topic<'leftovers'> = {
  probes: [...FOLDERS.flatMap(({ names, itself }) => [names, itself]), ...FILES, VAR_LIB],
  interpret: (answers) => ({
    leftovers: { found: attempt(() => found(answers)), closed: attempt(() => closed(answers)) },
  }),
};

/** What a security module refused. */
export interface Denial {
  id: 'selinux-denied' | 'apparmor-denied';
  /** The same for denials that differ only in the file, the process or the time. */
  key: string;
  message: string;
  /** Permissive or complain mode: it was logged, and then allowed. */
  isOnlyLogged: boolean;
  /** It is whole, and nothing of a cluster is involved. */
  isBystander: boolean;
  /** The program meets it on every run, and succeeds. */
  isRoutine?: boolean;
  captured: Record<string, string | undefined>;
}

type Fields = ReadonlyMap<string, string>;

export const DENIAL = /avc: denied|apparmor="?(DENIED|ALLOWED)/;

const OF_A_CLUSTER =
  /container|\bspc_t|svirt_lxc|kube|k[38]s|rke(?!r)|rancher|docker|podman|\bcri-?o|\brunc|\bcrun\b|conmon|etcd|flannel|calico|cilium|\bcni|coredns|pasta|slirp4netns|rootlesskit/;
const PARTIES = ['comm', 'exe', 'scontext', 'tcontext', 'profile', 'label', 'peer', 'path', 'name'];
/** `ausearch -i` leaves a file's name unquoted, blanks and all. */
const FIELD = /\b([a-z_]{1,20})=(?:"([^"]{0,300})"|([^"=]{1,300}(?= dev=)|[^\s"]{1,300}))/g;
const MASKS: Record<string, string> = {
  r: 'read',
  w: 'write',
  a: 'append',
  c: 'create',
  d: 'delete',
  x: 'execute',
  m: 'map',
  k: 'lock',
  l: 'link',
};
const CLASSES = new Map([
  ['dir', 'folder'],
  ['lnk_file', 'link'],
  ['sock_file', 'socket'],
  ['chr_file', 'device'],
  ['blk_file', 'device'],
]);

const typeOf = (context: string | undefined): string | undefined => context?.split(':', 3)[2];
const words = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join(' ');

function fieldsOf(text: string): Fields {
  const fields = new Map<string, string>();
  for (let found = FIELD.exec(text); found !== null; found = FIELD.exec(text)) {
    const key = found[1] ?? '';
    if (!fields.has(key)) fields.set(key, found[2] ?? found[3] ?? '');
  }
  return fields;
}

function isBystander(fields: Fields): boolean {
  // A container that lists processes is refused a look at the host's, on healthy nodes too.
  if (fields.get('operation') === 'ptrace') return true;
  const isWhole = fields.has('scontext') || fields.has('profile') || fields.has('label');
  return isWhole && !PARTIES.some((key) => OF_A_CLUSTER.test(fields.get(key) ?? ''));
}

function selinux(text: string, fields: Fields): Denial {
  const wanted = /\{ ([\w ]{1,200}) \}/.exec(text)?.[1]?.replaceAll(' ', ', ') ?? 'access';
  const program = fields.get('comm');
  const source = typeOf(fields.get('scontext'));
  const target = typeOf(fields.get('tcontext'));
  const kind = fields.get('tclass') ?? 'object';
  const port = fields.get('src') ?? fields.get('dest');
  const name = fields.get('path') ?? fields.get('name') ?? (port && `port ${port}`);
  const what = kind.startsWith('cap')
    ? `the capability ${wanted}`
    : words(wanted, 'on the', CLASSES.get(kind) ?? kind, name, target && `(${target})`);
  return {
    id: 'selinux-denied',
    key: words(program, source, target, kind),
    message: `SELinux denied ${words(program ?? 'a program', source && `(${source})`, what)}.`,
    isOnlyLogged: fields.get('permissive') === '1',
    isBystander: isBystander(fields),
    // Debian's policy denies these to semodule, which `apply` runs. Its folders have names such as `container`.
    isRoutine: source === 'semanage_t' && (wanted === 'relabelfrom' || (wanted === 'getattr' && kind === 'filesystem')),
    captured: { source, target, kind, program, path: fields.get('path') },
  };
}

function apparmor(fields: Fields): Denial {
  const { comm, label, profile = label, operation = 'access', ...field } = Object.fromEntries(fields);
  const { peer, signal, family, capname } = field;
  const mask = field.denied_mask ?? field.denied ?? field.mask ?? '';
  const rights = /^[rwacdxmkl]+$/.test(mask) ? [...mask].map((letter) => MASKS[letter]).join(', ') : mask;
  const object = field.name ?? (peer && `the peer ${peer}`) ?? (family && `a socket (${family})`);
  const what =
    capname === undefined
      ? words(operation, signal, rights !== operation && rights && `(${rights})`, object && `on ${object}`)
      : `the capability ${capname}`;
  return {
    id: 'apparmor-denied',
    key: words(comm, profile, operation, peer, capname),
    message: `AppArmor denied ${words(comm ?? 'a program', profile && `(profile ${profile})`, what)}.`,
    isOnlyLogged: field.apparmor === 'ALLOWED',
    isBystander: isBystander(fields),
    // What follows `//` is a child of the profile, in the same file.
    captured: { profile: profile?.split('//')[0] },
  };
}

/** `text` is cleaned, and begins where `DENIAL` matches. */
export function decodeDenial(text: string): Denial {
  const next = text.slice(1).search(DENIAL);
  const own = next < 0 ? text : text.slice(0, next + 1);
  return own.startsWith('avc') ? selinux(own, fieldsOf(own)) : apparmor(fieldsOf(own));
}

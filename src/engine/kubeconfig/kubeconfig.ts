import { isDeepStrictEqual } from 'node:util';
import { Document, isMap as isMapNode, isSeq, parseDocument } from 'yaml';
import { isMap } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import { digestOf } from '../state/digest.ts';

type Section = 'clusters' | 'users' | 'contexts';
type Entry = Record<string, unknown>;

/** What it takes to reach one cluster. */
export interface Credentials {
  cluster: Entry;
  user: Entry;
}

export interface KubeconfigFile {
  path: string;
  text: string | null;
}

function parse({ path, text }: KubeconfigFile): Document {
  const document = parseDocument(text ?? '', { logLevel: 'silent', uniqueKeys: false });
  if (document.errors.length > 0 || (document.toJSON() !== null && !isMapNode(document.contents))) {
    throw new StepError(`${path} is not a valid kubeconfig, so it was left as it is.`);
  }
  return isMapNode(document.contents) ? document : new Document({ apiVersion: 'v1', kind: 'Config' });
}

function entriesOf(document: Document, section: Section): Entry[] {
  const list = document.get(section);
  return isSeq(list) ? (list.toJSON() as unknown[]).map((entry) => (isMap(entry) ? entry : {})) : [];
}

/** Of a kubeconfig that a distribution wrote, which has one cluster and one user. */
export function credentialsOf(text: string | null): Credentials | undefined {
  const document = parseDocument(text ?? '', { logLevel: 'silent' });
  if (!isMapNode(document.contents)) return undefined;
  const [cluster, user] = [entriesOf(document, 'clusters')[0]?.cluster, entriesOf(document, 'users')[0]?.user];
  return isMap(cluster) && isMap(user) ? { cluster, user } : undefined;
}

/** A cluster keeps its certificate authority for life, while its address and client keys may change. */
export function authorityOf(cluster: Entry): string {
  return digestOf(String(cluster['certificate-authority-data'] ?? cluster.server));
}

function isSameCluster(a: unknown, b: Entry | undefined): boolean {
  return isMap(a) && b !== undefined && authorityOf(a) === authorityOf(b);
}

function put(document: Document, section: Section, entry: Entry): void {
  if (!isSeq(document.get(section)) || entriesOf(document, section).length === 0)
    document.set(section, document.createNode([]));
  const entries = entriesOf(document, section);
  const index = entries.findIndex(({ name }) => name === entry.name);
  if (!isDeepStrictEqual(entries[index], entry)) {
    document.setIn([section, index < 0 ? entries.length : index], document.createNode(entry));
  }
}

/**
 * Adds the cluster to the first file under a name that no file uses for anything else. It replaces only the entry
 * that this folder made before: the one named `former.name` that still leads to `former.cluster`.
 */
export function mergeKubeconfig(
  files: readonly KubeconfigFile[],
  { cluster, user }: Credentials,
  wanted: string,
  former?: { name?: string; cluster?: Entry },
): { text: string; name: string } {
  const documents = files.map(parse);
  const [target = new Document({})] = documents;
  const named = (section: Section, name: string): Entry | undefined =>
    documents.flatMap((document) => entriesOf(document, section)).find((entry) => entry.name === name);
  const isOurs = (name: string): boolean => {
    const there = named('clusters', name)?.cluster;
    if (!isMap(there)) return false;
    return (
      (name === former?.name && isSameCluster(there, former.cluster)) ||
      isDeepStrictEqual([there, named('users', name)?.user], [cluster, user])
    );
  };
  const isFree = (name: string): boolean =>
    (['clusters', 'users', 'contexts'] as const).every((section) => !named(section, name));
  let name = former?.name !== undefined && isOurs(former.name) ? former.name : wanted;
  for (let number = 2; !isFree(name) && !isOurs(name); number++) name = `${wanted}-${number}`;

  put(target, 'clusters', { name, cluster });
  put(target, 'users', { name, user });
  // A context that is there may have a namespace that the user chose.
  if (named('contexts', name) === undefined) put(target, 'contexts', { name, context: { cluster: name, user: name } });
  if (documents.every((document) => !document.get('current-context'))) target.set('current-context', name);
  return { text: target.toString({ lineWidth: 0, indentSeq: false }), name };
}

/** The file without the cluster, user and context of this name, if they still lead to `cluster`. */
export function withoutEntry(
  file: KubeconfigFile & { text: string },
  name: string,
  cluster: Entry | undefined,
): string {
  const document = parse(file);
  if (!isSameCluster(entriesOf(document, 'clusters').find((entry) => entry.name === name)?.cluster, cluster))
    return file.text;
  for (const section of ['clusters', 'users', 'contexts'] as const) {
    const index = entriesOf(document, section).findIndex((entry) => entry.name === name);
    if (index >= 0) document.deleteIn([section, index]);
  }
  if (document.get('current-context') === name) document.set('current-context', '');
  return document.toString({ lineWidth: 0, indentSeq: false });
}

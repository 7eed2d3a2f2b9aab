import { isDeepStrictEqual } from 'node:util';
import { Document, isMap as isMapNode, isSeq, parseDocument } from 'yaml';
import { isMap } from '../../model/spec.ts';
import { computeDigest } from '../../util/digest.ts';
import { StepError } from '../errors.ts';

type Section = 'clusters' | 'users' | 'contexts';
type Entry = Record<string, unknown>;

/** The kubeconfig entries that are needed to reach one cluster. */
export interface KubeconfigCredentials {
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

function listEntries(document: Document, section: Section): Entry[] {
  const list = document.get(section);
  return isSeq(list) ? (list.toJSON() as unknown[]).map((entry) => (isMap(entry) ? entry : {})) : [];
}

/** Parses a kubeconfig that a distribution wrote, which has one cluster and one user. */
export function parseKubeconfigCredentials(text: string | null): KubeconfigCredentials | undefined {
  const document = parseDocument(text ?? '', { logLevel: 'silent' });
  if (!isMapNode(document.contents)) return undefined;
  const [cluster, user] = [listEntries(document, 'clusters')[0]?.cluster, listEntries(document, 'users')[0]?.user];
  return isMap(cluster) && isMap(user) ? { cluster, user } : undefined;
}

/** Identifies a cluster by its certificate authority, which it keeps while its address and client keys may change. */
export function computeAuthorityDigest(cluster: Entry): string {
  return computeDigest(String(cluster['certificate-authority-data'] ?? cluster.server));
}

function isSameCluster(a: unknown, b: Entry | undefined): boolean {
  return isMap(a) && b !== undefined && computeAuthorityDigest(a) === computeAuthorityDigest(b);
}

function setEntry(document: Document, section: Section, entry: Entry): void {
  if (!isSeq(document.get(section)) || listEntries(document, section).length === 0)
    document.set(section, document.createNode([]));
  const entries = listEntries(document, section);
  const index = entries.findIndex(({ name }) => name === entry.name);
  if (!isDeepStrictEqual(entries[index], entry)) {
    document.setIn([section, index < 0 ? entries.length : index], document.createNode(entry));
  }
}

/**
 * Adds the cluster to the first file, under a name that no file uses for anything else. It replaces only the entry that
 * this folder added before: the one named `previous.name` that still points to `previous.cluster`.
 */
export function mergeKubeconfig(
  files: readonly KubeconfigFile[],
  { cluster, user }: KubeconfigCredentials,
  preferredName: string,
  previous?: { name?: string; cluster?: Entry },
): { text: string; name: string } {
  const documents = files.map(parse);
  const [target = new Document({})] = documents;
  const findEntry = (section: Section, name: string): Entry | undefined =>
    documents.flatMap((document) => listEntries(document, section)).find((entry) => entry.name === name);
  const isOwnEntry = (name: string): boolean => {
    const existing = findEntry('clusters', name)?.cluster;
    if (!isMap(existing)) return false;
    return (
      (name === previous?.name && isSameCluster(existing, previous.cluster)) ||
      isDeepStrictEqual([existing, findEntry('users', name)?.user], [cluster, user])
    );
  };
  const isFree = (name: string): boolean =>
    (['clusters', 'users', 'contexts'] as const).every((section) => !findEntry(section, name));
  let name = previous?.name !== undefined && isOwnEntry(previous.name) ? previous.name : preferredName;
  for (let number = 2; !isFree(name) && !isOwnEntry(name); number++) name = `${preferredName}-${number}`;

  setEntry(target, 'clusters', { name, cluster });
  setEntry(target, 'users', { name, user });
  // An existing context is kept, because it may have a namespace that the user chose.
  if (findEntry('contexts', name) === undefined)
    setEntry(target, 'contexts', { name, context: { cluster: name, user: name } });
  if (documents.every((document) => !document.get('current-context'))) target.set('current-context', name);
  return { text: target.toString({ lineWidth: 0, indentSeq: false }), name };
}

/** Returns the file's text without the cluster, user and context of this name, if they still point to `cluster`. */
export function removeClusterEntries(
  file: KubeconfigFile & { text: string },
  name: string,
  cluster: Entry | undefined,
): string {
  const document = parse(file);
  if (!isSameCluster(listEntries(document, 'clusters').find((entry) => entry.name === name)?.cluster, cluster))
    return file.text;
  for (const section of ['clusters', 'users', 'contexts'] as const) {
    const index = listEntries(document, section).findIndex((entry) => entry.name === name);
    if (index >= 0) document.deleteIn([section, index]);
  }
  if (document.get('current-context') === name) document.set('current-context', '');
  return document.toString({ lineWidth: 0, indentSeq: false });
}

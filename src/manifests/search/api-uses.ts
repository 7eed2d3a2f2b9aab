import { TERRAFORM_RESOURCES } from '../../catalog/terraform-resources.ts';
import { findAssignment, isApiName } from './assignments.ts';
import { expandApiVersion, findKindInName, isOldApiVersion, listRemovals } from './known-apis.ts';
import { readSiblings } from './siblings.ts';
import { SourceText, type TextPosition } from './source-text.ts';
import { isBehindVersionTest } from './version-tests.ts';

/** A place where a file uses an API version from which some release removes a kind. */
export interface ApiUse {
  apiVersion: string;
  kind: string | undefined;
  line: number;
  /** Why the target may never get this API version. */
  doubt?: 'version-test' | 'variable';
  /** The Terraform resource type that implies the API version. */
  resourceType?: string;
}

type UseDetails = Omit<ApiUse, 'line'>;

interface UseForm {
  pattern: RegExp;
  /** Returns the API version that the match stands for, and the offset at which its spelling starts. */
  identify(match: RegExpExecArray): [apiVersion: string | undefined, start: number];
  /** Returns `undefined` for a mere mention. */
  read(apiVersion: string, position: TextPosition, source: SourceText, match: RegExpExecArray): UseDetails | undefined;
}

const PLAIN_NAME = /^\.?api[_-]?version$/i;
const NAME_OF_RECORD = /(^|[_.-])(old|from|prev)|deprecat|removed|replacement|legacy|obsolete/i;
/** The keys beside an `apiVersion` in an exported object's `managedFields`, and in a table of removed APIs. */
const KEY_OF_RECORD = /^(fieldsType|manager)$|^(removed|deprecat|replace(ment|d)|successor)/i;

function findTerraformVariable({ lines }: SourceText, lineIndex: number): string | undefined {
  const block = lines.slice(Math.max(0, lineIndex - 8), lineIndex + 1).findLast((line) => /^variable\s/.test(line));
  return /^variable\s+"?([\w-]+)/.exec(block ?? '')?.[1];
}

function readAssignedVersion(apiVersion: string, position: TextPosition, source: SourceText): UseDetails | undefined {
  const assignment = findAssignment(position);
  if (assignment === undefined) return undefined;
  const variable = assignment.name === 'default' ? findTerraformVariable(source, position.lineIndex) : undefined;
  const name = variable ?? assignment.name;
  if (NAME_OF_RECORD.test(name)) return undefined;
  if (!PLAIN_NAME.test(name)) {
    const kind = findKindInName(apiVersion, name);
    if (isApiName(name) || source.feedsApiVersion(name)) return { apiVersion, kind };
    return kind === undefined ? undefined : { apiVersion, kind, doubt: 'variable' };
  }
  const { entries, parent = '' } = readSiblings(source, position, assignment.lead);
  if (entries.some(({ key }) => KEY_OF_RECORD.test(key)) || NAME_OF_RECORD.test(parent)) return undefined;
  const words = entries.filter(({ key }) => key.toLowerCase() === 'kind').map(({ word }) => word);
  const word = words.find((candidate = '') => listRemovals(apiVersion).has(candidate)) ?? words[0];
  // Ansible accepts a kind in lower case. Any other word in lower case is a variable.
  const kind =
    word !== undefined && /^[A-Z][a-z]|^(API|CSI)/.test(word) ? word : findKindInName(apiVersion, word ?? parent);
  return { apiVersion, kind };
}

/** `extensions/v1beta1` as a value, as the first argument of a call, or in a request's path. */
const SPELLED_OUT: UseForm = {
  // The search starts at the version, which is rare, and only then looks back for the group.
  pattern: /\/(v\d(?:alpha|beta)\d)\b(?<=([a-z][a-z0-9.-]{0,60})(\\?)\/\w+)/g,
  identify: ({ 1: version, 2: group = '', 3: backslash = '', index }) => [
    `${group}/${version}`,
    index - group.length - backslash.length,
  ],
  read(apiVersion, position, source): UseDetails | undefined {
    const { before, after } = position;
    if (before.endsWith('/') || after.startsWith('/')) {
      const isRequest =
        /(\bcurl\b|\bwget\b|--raw\b|\burl\b|https?:).*\/apis\/$/i.test(before) && !/pkg\/apis\/$/.test(before);
      const kind = findKindInName(apiVersion, /^\/(?:namespaces\/[^/]+\/)?([a-z]+s)\b(?!\.)/.exec(after)?.[1] ?? '');
      return isRequest && kind !== undefined ? { apiVersion, kind } : undefined;
    }
    const argument = /\w\(\s*["']$/.test(before) ? /^["'],\s*["']([A-Z]\w+)["']/.exec(after)?.[1] : undefined;
    return argument === undefined ? readAssignedVersion(apiVersion, position, source) : { apiVersion, kind: argument };
  },
};

/** `k.extensions.v1beta1.ingress`, as Jsonnet's libraries and Pulumi name a kind. */
const LIBRARY_PATH: UseForm = {
  pattern: /\.(v\d(?:alpha|beta)\d)(?<=(?:\bk|\bk8s|\bkube|\bkubernetes|\$)\.([a-z]+)\.\w+)(?:\.(\w+))?/g,
  identify: ({ 1: version = '', 2: group = '', index }) => [expandApiVersion(group, version), index],
  read(apiVersion, _position, _source, { 3: name }): UseDetails | undefined {
    const kind = [...listRemovals(apiVersion).keys()].find((known) => known.toLowerCase() === name?.toLowerCase());
    return kind === undefined ? undefined : { apiVersion, kind };
  },
};

/** A resource or a data source of Terraform's Kubernetes provider, in HCL or in JSON. */
const TERRAFORM_BLOCK: UseForm = {
  pattern: /\bkubernetes_\w{1,60}\b(?:(?<=\b(?:resource|data)\s+"?\w+)(?="?\s+"?[\w-]+"?\s*\{)|(?=":\s*[{[]))/g,
  identify: ({ 0: type, index }) => [TERRAFORM_RESOURCES.get(type)?.apiVersion, index],
  read(apiVersion, { lineIndex }, { lines }, { 0: resourceType }): UseDetails | undefined {
    const { kind, onlyWith } = TERRAFORM_RESOURCES.get(resourceType) ?? {};
    if (onlyWith === undefined) return { apiVersion, kind, resourceType };
    const body =
      lines
        .slice(lineIndex, lineIndex + 200)
        .join('\n')
        .split(/\n\}/, 1)[0] ?? '';
    const block = new RegExp(`^[^#\\n]*\\b(${onlyWith.join('|')})"?:?\\s*[{[]`, 'm');
    return block.test(body) ? { apiVersion, kind, resourceType } : undefined;
  },
};

/** Finds the uses of old API versions in a text of any syntax, and leaves out comments and mere mentions. */
export function findApiUses(text: string): ApiUse[] {
  const uses: ApiUse[] = [];
  let source: SourceText | undefined;
  for (const form of [SPELLED_OUT, LIBRARY_PATH, TERRAFORM_BLOCK]) {
    for (const match of text.matchAll(form.pattern)) {
      const [apiVersion, start] = form.identify(match);
      if (apiVersion === undefined || !isOldApiVersion(apiVersion)) continue;
      source ??= new SourceText(text);
      const position = source.locateCode(start, match.index + match[0].length - start);
      const use = position && form.read(apiVersion, position, source, match);
      if (position === undefined || use === undefined) continue;
      const doubt = isBehindVersionTest(source, position) ? 'version-test' : use.doubt;
      uses.push({ ...use, doubt, line: position.lineIndex + 1 });
    }
  }
  return uses;
}

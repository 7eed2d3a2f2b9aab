import { basename, relative } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { FileText } from '../edit/manifest-file.ts';

const TEMPLATE_SUFFIX = /\.(j2|jinja2?|g?o?tmpl|tpl|erb|in|template)$/i;
const DOCUMENT_NAME =
  /\.(md|mdx|markdown|rst|adoc|asciidoc|org|textile|tex|html?|svg|ipynb|po|cast)$|^(readme|change(s|log)|history|news|release[_-]?notes|upgrad(e|ing)|migration|contributing|licen[sc]e|notice|todo|faq)([_-][\w-]*)?(\.(txt|text))?$/i;
const TEXT_IN_DOCS = /(^|[\\/])(docs?|documentation|changelogs?)[\\/].*\.(txt|text)$/i;
/** Logs and Terraform's state say what was applied once, and nothing applies them. */
const RECORD_NAME = /\.(log|tfstate|tfstate\.backup)$/i;
const TEST_NAME =
  /[._-](test|spec)\.(go|py|rb|rego|[cm]?[jt]sx?)$|^test_.*\.py$|Tests?\.(java|kt|cs)$|\.(golden|snap|bats)$/;

type FoundFile = Pick<FileText, 'path' | 'folder'>;

/** The folders that the user has named say nothing about a file's role. */
const getInnerPath = ({ path, folder }: FoundFile): string =>
  folder === undefined ? basename(path) : relative(folder, path);

/** Whether the file is written for people, or is a record. */
export function isDocument(file: FoundFile): boolean {
  const path = getInnerPath(file);
  const name = basename(path).replace(TEMPLATE_SUFFIX, '');
  // A script may well be called `upgrade` or `migration`.
  const isScript = /^(upgrad|migration|history|todo|news|change)[^.]*$/.test(name);
  return (DOCUMENT_NAME.test(name) && !isScript) || RECORD_NAME.test(name) || TEXT_IN_DOCS.test(path);
}

/** Says why a removed API in this file may never reach a cluster. */
export function describeDoubt(file: FoundFile): string | undefined {
  const path = getInnerPath(file);
  if (/(^|[\\/])(vendor|third[_-]party)[\\/]/.test(path)) return 'This is vendored code, which may not be used.';
  const isTest = TEST_NAME.test(basename(path)) || /(^|[\\/])(testdata|fixtures|__snapshots__)[\\/]/.test(path);
  return isTest ? 'This is part of a test, which may use it on purpose.' : undefined;
}

/** Turns the error of a search into a warning if there is such a doubt about the file. */
export function applyDoubt(finding: Finding, file: FoundFile): Finding {
  const doubt = finding.severity === 'error' ? describeDoubt(file) : undefined;
  return doubt === undefined ? finding : { ...finding, severity: 'warning', message: `${finding.message} ${doubt}` };
}

export const isPackagedChart = (path: string): boolean => /-v?\d+\.\d+\.\d+[\w.+-]*\.tgz$/.test(path);

const MANIFEST_START = /^[\s[{-]*["']?(apiVersion|kind)["']?\s*:/;
const MANIFEST_KEY = /^["']?(apiVersion|kind|kubernetes_version|kube(let|-[a-z-]+)-arg)["']?\s*:/m;

/** Whether a text that does not parse was meant to be a manifest, or the config of a distribution. */
export function looksLikeManifest(text: string): boolean {
  const start = text.slice(0, 4000).replace(/^\s*(#.*|---.*)?\r?\n/gm, '');
  return (
    MANIFEST_KEY.test(text) || MANIFEST_START.test(start) || (/^\s*[{[]/.test(start) && text.includes('"apiVersion"'))
  );
}

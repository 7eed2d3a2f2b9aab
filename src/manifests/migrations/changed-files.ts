import type { Finding } from '../../model/finding.ts';
import type { FileText, ManifestFile, Section } from '../edit/manifest-file.ts';
import { faultFinding } from '../edit/read-files.ts';
import { checkedPass, isChanged, type Pass, textOf } from './checked-pass.ts';
import { type Family, isTied } from './kustomize/families.ts';
import { STOPPERS } from './kustomize/following.ts';
import { findUnreachable } from './leftovers.ts';
import type { Target } from './migration.ts';
import { isSopsFile, reportSopsFile } from './sops.ts';

export interface ChangedFile<T extends FileText = FileText> {
  source: T;
  text: string;
  sections: Section[];
}

/** Gives an error for a file that must not be written. It is asked only about files that would change. */
export type WriteGuard = (path: string) => Finding | undefined;

export interface Changes<T extends FileText> {
  /** The files of a group must be written together. */
  groups: ChangedFile<T>[][];
  findings: Finding[];
  /** How many could be read as YAML or as a template. */
  readable: number;
  pass: Pass;
  /** The files that need a change and do not get it. */
  unwritten: ManifestFile[];
  /** The paths of the files that broke the pass, and were left out of it. */
  failed: string[];
}

function heldBack(family: Family, reason: string, fix: string, given: ReadonlySet<ManifestFile>): Finding {
  const file = [...family.files].find((member) => given.has(member));
  const top =
    family.kustomizations.map((kustomization) => kustomization.file).find((member) => given.has(member)) ?? file;
  return {
    id: 'kustomization-unchanged',
    severity: 'error',
    message: `A base and its patches change together, and ${reason}. None of them is changed.`,
    fix,
    file: top?.path,
    line: 1,
  };
}

/** Migrates the files once, and decides which results may be written. The `related` files never are. */
export function findChanges<T extends FileText>(
  sources: readonly T[],
  related: readonly FileText[],
  target: Target,
  guard?: WriteGuard,
): Changes<T> {
  const { pass, faults } = checkedPass([...sources, ...related], target);
  const indexOf = new Map(pass.files.map((file, index) => [file, index]));
  const given = new Set(pass.files.slice(0, sources.length));
  const changes = (file: ManifestFile): boolean => isChanged(pass.sections[indexOf.get(file) ?? -1]);
  const failed = [...faults.values()].flatMap(({ id, file }) => (id === 'edit-failed' && file) || []);
  const notes: Finding[] = [];
  for (const [index, file] of [...given].entries()) {
    if (isSopsFile(file)) {
      const edits = pass.findings.filter((finding) => finding.file === file.path && finding.severity === 'info');
      if (changes(file)) faults.set(index, reportSopsFile(file, edits, target.to));
      else notes.push(reportSopsFile(file, undefined, target.to));
    }
    const refusal = changes(file) && !faults.has(index) ? guard?.(file.path) : undefined;
    if (refusal !== undefined) faults.set(index, refusal);
  }
  const frozen = new Set(pass.files.filter((file, index) => faults.has(index) || !given.has(file)));
  const findings = [...faults.values(), ...notes];

  const tied = pass.families.filter(isTied);
  for (const family of tied) {
    const members = [...family.files];
    if (!members.some((file) => given.has(file) && changes(file))) continue;
    const paths = new Set(members.map(({ path }) => path));
    const outside = members.find((file) => !given.has(file) && changes(file));
    const isStopped =
      members.some((file) => file.fault !== undefined || faults.has(indexOf.get(file) ?? -1)) ||
      pass.findings.some(({ id, file = '' }) => STOPPERS.includes(id) && paths.has(file));
    if (outside === undefined && !isStopped) continue;
    for (const file of members) frozen.add(file);
    findings.push(
      outside === undefined
        ? heldBack(family, 'one of them needs a person', 'Mend what the other findings name.', given)
        : heldBack(family, `${outside.path} was not given`, 'Give a folder that holds them all.', given),
    );
  }

  const byPath = new Map(pass.files.map((file) => [file.path, file]));
  const handled = new Map<ManifestFile | undefined, Set<number | undefined>>();
  for (const finding of pass.findings) {
    const file = byPath.get(finding.file ?? '');
    handled.set(file, (handled.get(file) ?? new Set()).add(finding.line));
    const isShown =
      file === undefined ||
      STOPPERS.includes(finding.id) ||
      (given.has(file) && !(finding.severity === 'info' && frozen.has(file)));
    if (isShown) findings.push(finding);
  }
  const inFamily = new Set(pass.families.flatMap(({ kustomizations }) => kustomizations.map(({ file }) => file)));
  for (const file of given) {
    findings.push(...faultFinding(file));
    if (file.fault === undefined && !inFamily.has(file))
      findings.push(...findUnreachable(file, target.to, handled.get(file) ?? new Set()));
    if (frozen.has(file) || file.objects.length === 0 || !file.objects.every(({ isRemoved }) => isRemoved)) continue;
    findings.push({
      id: 'file-emptied',
      severity: 'warning',
      message: 'No object is left in this file.',
      fix: 'Delete it, and whatever applies it.',
      file: file.path,
      line: 1,
    });
  }

  const changed = (members: Iterable<ManifestFile>): ChangedFile<T>[] =>
    [...members]
      .filter((file) => !frozen.has(file) && changes(file))
      .map((file) => {
        const index = indexOf.get(file) ?? 0;
        return {
          source: sources[index] as T,
          text: textOf(pass.sections[index]),
          sections: pass.sections[index] ?? [],
        };
      });
  const together = new Set(tied.flatMap(({ files }) => [...files]));
  const groups = [
    ...tied.map(({ files }) => changed(files)),
    ...[...given].filter((file) => !together.has(file)).map((file) => changed([file])),
  ];
  return {
    groups: groups.filter((group) => group.length > 0),
    findings,
    readable: [...given].filter(({ fault }) => fault === undefined).length,
    pass,
    unwritten: [...frozen].filter(changes),
    failed,
  };
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { canExport } from '../distros/distro.ts';
import { DISTROS } from '../distros/distros.ts';
import { formatOwnCommand, formatSpecFlag } from '../engine/own-command.ts';
import { InputError } from '../model/errors.ts';
import { EXPORT_FORMATS, type ExportFormat } from '../model/export-format.ts';
import { type Finding, hasErrors } from '../model/finding.ts';
import { LOCK_FILE } from '../model/folder-paths.ts';
import { SETUP_DIR } from '../plan/export/node-setup.ts';
import { buildNodeSetup } from '../plan/export/setup-script.ts';
import { FIRST_BOOT_FORMATS } from '../plan/render/first-boot.ts';
import { makeChoiceParser, parseRole } from '../spec/fields.ts';
import { summarizeWords } from '../util/text.ts';
import { pickWarnings, reportPlaceholders, reviewExport } from './export/review.ts';
import type { SecretFlags } from './export/secrets.ts';
import { gatherSetup } from './export/setup.ts';
import { chooseNode, choosePool, type PlannedFolder } from './export/target.ts';
import type { TokenFlags } from './export/token-source.ts';
import { parseFlag } from './flag-value.ts';
import { readInputs, requireSpec } from './folder/inputs.ts';
import { buildPlanInput, type PreparedFolder, prepareFolder } from './folder/prepare.ts';
import { findStaleFiles } from './folder/stale-files.ts';
import { addManifestFindings } from './folder/user-manifests.ts';

export interface ExportOptions extends TokenFlags, SecretFlags {
  file?: string;
  format?: string;
  role?: string;
  join?: boolean;
}

export interface ExportResult {
  folder: string;
  findings: Finding[];
  /** Absent if there is an error among the findings. */
  exported?: { format: ExportFormat; text: string; hasSecrets: boolean };
}

function checkFlags(name: string | undefined, options: ExportOptions): void {
  const clashes: [string, unknown, string, unknown][] = [
    ["A node's name", name, '--role', options.role],
    ['--token-file', options.tokenFile, '--token-command', options.tokenCommand],
    ['--embed-secrets', options.embedSecrets, '--secret-command', options.secretCommand],
  ];
  for (const [one, first, other, second] of clashes) {
    if (first !== undefined && second !== undefined)
      throw new InputError('usage', `${one} and ${other} cannot be used together.`, 'Use only one of them.');
    if (typeof second === 'string' && second.trim() === '')
      throw new InputError('usage', `${other} is empty.`, 'Give it a value, or leave it out.');
  }
}

function reportStaleFolder(prepared: PreparedFolder): Finding[] {
  const [{ folder }, { stale }] = [prepared, findStaleFiles(prepared)];
  if (stale.length === 0) return [];
  const message = existsSync(join(folder, LOCK_FILE))
    ? `The folder is stale: generate would change ${summarizeWords(stale, 4)}.`
    : 'The folder has not been generated yet.';
  const fix = `An export is made from the folder's files. Run this first:\n$ ${formatOwnCommand('generate', ...formatSpecFlag(folder))}`;
  return [{ id: 'folder-stale', severity: 'error', message, fix }];
}

/** Plans the folder from what it has stored, so that the same folder gives the same export on every machine. */
export function loadPlannedFolder(file: string | undefined): {
  planned?: PlannedFolder;
  folder: string;
  findings: Finding[];
} {
  const inputs = readInputs({ file });
  const spec = requireSpec(inputs, 'Pass -f with a generated folder.');
  const { label } = DISTROS[spec.distro];
  if (!canExport(DISTROS[spec.distro])) {
    const message = `export is for k3s, RKE2 and kubeadm, whose machines can set themselves up. This spec is for ${label}.`;
    throw new InputError('usage', message, "Use apply, or the steps in the folder's README.");
  }
  const prepared = addManifestFindings(prepareFolder(inputs, spec, undefined, 'generate'), true);
  const { folder, result: plan } = prepared;
  const findings = hasErrors(prepared.findings)
    ? prepared.findings
    : [...reportStaleFolder(prepared), ...prepared.findings];
  if (plan.cluster === null || hasErrors(findings))
    return { folder, findings: findings.filter(({ severity }) => severity === 'error') };
  return {
    folder,
    findings,
    planned: { folder, plan, input: buildPlanInput(inputs, spec, undefined, 'generate').input },
  };
}

/** Renders one node's whole set-up for its first boot. It writes nothing, and contacts no other machine. */
export async function exportNode(name: string | undefined, options: ExportOptions): Promise<ExportResult> {
  checkFlags(name, options);
  const format = parseFlag('--format', options.format, makeChoiceParser(EXPORT_FORMATS)) ?? 'script';
  const role = parseFlag('--role', options.role, parseRole);
  const { planned, folder, findings } = loadPlannedFolder(options.file);
  if (planned === undefined) return { folder, findings };
  const target = role === undefined ? chooseNode(planned, name, options.join === true) : choosePool(planned, role);
  const placeholders = reportPlaceholders(planned, target);
  if (placeholders.length > 0) return { folder, findings: placeholders };
  const setup = await gatherSetup(folder, target, options, SETUP_DIR);
  const text = FIRST_BOOT_FORMATS[format](buildNodeSetup(setup.parts));
  return {
    folder,
    findings: [
      ...pickWarnings(findings, target),
      ...target.findings,
      ...setup.findings,
      ...reviewExport(target, format, text, setup.embedded),
    ],
    exported: { format, text, hasSecrets: setup.embedded.length > 0 },
  };
}

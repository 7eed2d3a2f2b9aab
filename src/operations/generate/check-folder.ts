import { detect } from '../../host/facts/detect.ts';
import { createLocalHost } from '../../host/transport/local-host.ts';
import { InputError } from '../../model/errors.ts';
import type { OperationContext } from '../context.ts';
import { readInputs, requireSpec, type SpecFlags } from '../folder/inputs.ts';
import { lacksLocalFacts, readKnownFacts } from '../folder/node-facts.ts';
import { findRecordsFolder, type PreparedFolder, prepareFolder } from '../folder/prepare.ts';
import { type FolderStatus, findStaleFiles } from '../folder/stale-files.ts';
import { addManifestFindings } from '../folder/user-manifests.ts';

export interface FolderCheck extends FolderStatus {
  prepared: PreparedFolder;
}

/** Compares a folder with what `generate` would write. It takes no lock, because that would write to the folder. */
export async function checkFolder(options: SpecFlags, { signal }: OperationContext): Promise<FolderCheck> {
  if (options.force)
    throw new InputError('usage', '--check and --force cannot be used together.', 'Use only one of them.');
  const inputs = readInputs(options);
  const spec = requireSpec(inputs, 'Run the command in a generated folder, or name one with -f.');
  // The answer must not depend on this machine. It is probed only for a facts file that is missing on any machine.
  const needsProbe = lacksLocalFacts(spec, readKnownFacts(inputs, spec, findRecordsFolder(inputs, spec)));
  const facts = needsProbe ? await detect(createLocalHost(), { signal }) : undefined;
  const prepared = addManifestFindings(prepareFolder(inputs, spec, facts, 'generate'), false);
  return { prepared, ...findStaleFiles(prepared) };
}

import { hasSpecChanged } from '../engine/folder/compare-folder.ts';
import { writeFolder } from '../engine/folder/write-folder.ts';
import { detect } from '../host/facts/detect.ts';
import { createLocalHost } from '../host/transport/local-host.ts';
import { hasErrors } from '../model/finding.ts';
import type { OperationContext } from './context.ts';
import type { SpecFlags } from './folder/inputs.ts';
import { readInputs, requireSpec } from './folder/inputs.ts';
import { lockFolders } from './folder/lock-folders.ts';
import { needsWorkstationProbe, readKnownFacts } from './folder/node-facts.ts';
import type { PreparedFolder } from './folder/prepare.ts';
import { findRecordsFolder, getFolder, prepareFolder } from './folder/prepare.ts';
import { addManifestFindings } from './folder/user-manifests.ts';

export interface GenerateResult extends PreparedFolder {
  isWritten: boolean;
}

const NO_SPEC_FIX = 'Pass --distro, --preset or -f, or run kubeusher without arguments for the wizard.';

/** Writes nothing if there is an error, unless forced. */
export function writePreparedFolder(prepared: PreparedFolder, force = false): GenerateResult {
  const isWritten = prepared.result.cluster !== null && (force || !hasErrors(prepared.findings));
  if (isWritten) writeFolder(prepared.folder, prepared.changes);
  return { ...prepared, isWritten };
}

/** Writes a cluster's folder. It asks nothing, and contacts no other machine. */
export async function generate(options: SpecFlags, context: OperationContext): Promise<GenerateResult> {
  const initialInputs = readInputs(options);
  const folder = getFolder(initialInputs, requireSpec(initialInputs, NO_SPEC_FIX));
  return lockFolders([folder], context, async () => {
    // The spec had to be read before locking, to find the folder. It is read again only if it is the folder's own and
    // has changed, because -f may name a pipe.
    const inputs = hasSpecChanged(folder, initialInputs.source) ? readInputs(options) : initialInputs;
    const spec = requireSpec(inputs, NO_SPEC_FIX);
    const needsProbe = needsWorkstationProbe(
      inputs,
      spec,
      readKnownFacts(inputs, spec, findRecordsFolder(inputs, spec)),
    );
    const facts = needsProbe ? await detect(createLocalHost(), { signal: context.signal }) : undefined;
    const prepared = addManifestFindings(prepareFolder(inputs, spec, facts, 'generate'), false);
    return writePreparedFolder(prepared, options.force);
  });
}

import type { Session } from '../context.ts';
import { lockFolders } from '../folder/lock-folders.ts';
import type { PreparedFolder } from '../folder/prepare.ts';
import { prepareFolder } from '../folder/prepare.ts';
import { addManifestFindings } from '../folder/user-manifests.ts';
import type { ClusterConnection } from './connect.ts';

/** Plans for the nodes as they are now, and compares the plan with the folder. Nothing is written. */
export function planFolder(
  { inputs, spec, workstationFacts, context }: ClusterConnection,
  session: Session,
): Promise<PreparedFolder> {
  return lockFolders([context.folder], session, () =>
    addManifestFindings(prepareFolder(inputs, spec, workstationFacts, 'apply'), true),
  );
}

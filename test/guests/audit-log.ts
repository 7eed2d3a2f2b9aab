import { writeFileSync } from 'node:fs';
import type { Guest } from './guest.ts';
import { createGuestUser } from './user.ts';

export const AUDIT_LOG = '/var/log/audit/audit.log';

/**
 * Returns the ids of the errors that doctor finds in the guest's whole audit log. KUBEUSHER_LAB_RECORD=1 saves the
 * log's denials as recorded/NAME.log.
 */
export async function diagnoseAuditLog(guest: Guest, name: string) {
  const log = await guest.run(`cat ${AUDIT_LOG}`);
  if (process.env.KUBEUSHER_LAB_RECORD) {
    const denials = log.match(/^type=AVC .*(denied|DENIED).*$/gm) ?? [];
    writeFileSync(new URL(`recorded/${name}.log`, import.meta.url), `${denials.join('\n')}\n`);
  }
  const { findings } = await createGuestUser(guest).kubeusher(1, ['doctor', '-'], log);
  // Debian's own services cause denials at every boot, which doctor reports as warnings.
  return findings.filter(({ severity }) => severity === 'error').map(({ id }) => id);
}

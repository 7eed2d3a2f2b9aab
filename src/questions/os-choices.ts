import { getTypicalFacts, TYPICAL_HOSTS } from '../host/facts/typical.ts';
import type { Facts } from '../model/facts.ts';
import type { Choice } from './prompts.ts';

export const UNKNOWN_OS = 'unknown';

function describeSecurity({ selinux, apparmor, os }: Facts): string {
  const module =
    selinux.mode === 'disabled' ? (apparmor.enabled ? 'AppArmor' : 'No security module') : `SELinux ${selinux.mode}`;
  return `${module}${os.immutable ? ', read-only /usr' : ''}`;
}

/** Lists the operating systems that can be assumed for a node that has not been probed. */
export function listOsChoices(unknownLabel: string): Choice[] {
  const systems = TYPICAL_HOSTS.flatMap(({ id, label }): Choice[] => {
    const facts = getTypicalFacts(id);
    return facts === undefined || facts.os.family === 'macos'
      ? []
      : [{ value: id, label, hint: describeSecurity(facts) }];
  });
  return [{ value: UNKNOWN_OS, label: unknownLabel, hint: 'Works with both SELinux and AppArmor' }, ...systems];
}

import { TYPICAL_HOSTS, typicalFacts } from '../host/facts/typical.ts';
import type { Facts } from '../model/facts.ts';
import type { Choice } from './prompts.ts';

export const UNKNOWN = 'unknown';

function securityOf({ selinux, apparmor, os }: Facts): string {
  const module =
    selinux.mode === 'disabled' ? (apparmor.enabled ? 'AppArmor' : 'No security module') : `SELinux ${selinux.mode}`;
  return `${module}${os.immutable ? ', read-only /usr' : ''}`;
}

/** The systems that a node may be assumed to run. */
export function systemChoices(unknownLabel: string): Choice[] {
  const systems = TYPICAL_HOSTS.flatMap(({ id, label }): Choice[] => {
    const facts = typicalFacts(id);
    return facts === undefined || facts.os.family === 'macos' ? [] : [{ value: id, label, hint: securityOf(facts) }];
  });
  return [{ value: UNKNOWN, label: unknownLabel, hint: 'Safe under both SELinux and AppArmor' }, ...systems];
}

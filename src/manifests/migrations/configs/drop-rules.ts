import { type FeatureGate, findFeatureGate, findKubeadmGate } from '../../../catalog/feature-gates.ts';
import { findAdmissionPluginRemoval, findApiVersionRemoval } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { ConfigContext } from './config-context.ts';
import { removeWithEmptyParents } from './edits.ts';

/** Returns whether a feature gate, admission plugin or API must be dropped now, and reports it if so. */
export type DropRule = (context: ConfigContext, at: Cursor, name: string, value: string | undefined) => boolean;

const isOn = (value: string | undefined): boolean => !/^(?:f|false|0|no?|off)$/i.test(value ?? '');

function createGateRule(lookUp: (name: string) => FeatureGate | undefined): DropRule {
  return (context, at, name, value) => {
    // From 1.31 a gate may be given as `kube:Name`.
    const gate = lookUp(name.replace(/^kube:/, ''));
    if (gate === undefined) return false;
    const differsFromFinal = isOn(value) !== gate.finalValue;
    const rejectedFrom = differsFromFinal ? Math.min(gate.lockedIn, gate.removedIn) : gate.removedIn;
    if (rejectedFrom > context.to) return false;
    // Until a gate is locked, it still has an effect on the running cluster.
    const hasNoEffect = !differsFromFinal && gate.lockedIn <= context.from;
    if (!hasNoEffect && !context.checkDue(rejectedFrom, at, `Dropping the feature gate ${name}`)) return false;
    const reason =
      gate.removedIn <= context.to ? `is gone from 1.${gate.removedIn}` : `is locked from 1.${gate.lockedIn}`;
    const loss = {
      effect: gate.finalValue
        ? 'It was off, and can no longer be turned off.'
        : 'It was on, and can no longer be turned on.',
      fix: 'Check that nothing relies on the old setting.',
    };
    context.reportDropped(
      'feature-gate-removed',
      at,
      `Dropped the feature gate ${name}, which ${reason}.`,
      differsFromFinal ? loss : undefined,
    );
    return true;
  };
}

export const dropsGate = createGateRule(findFeatureGate);
export const dropsKubeadmGate = createGateRule(findKubeadmGate);

export const POD_SECURITY_POLICY_LOSS = {
  effect: 'Its enforcement is lost: policies no longer validate or change pods.',
  fix: 'Label the namespaces for Pod Security admission. `kubeusher audit` shows the level that each one needs.',
};

export function createPluginRule(isEnabled: boolean): DropRule {
  return (context, at, name) => {
    const removedIn = findAdmissionPluginRemoval(name);
    if (removedIn === undefined || !context.checkDue(removedIn, at, `Dropping the admission plugin ${name}`))
      return false;
    const loss =
      name === 'PodSecurityPolicy'
        ? POD_SECURITY_POLICY_LOSS
        : { effect: 'Its enforcement is lost.', fix: 'If you rely on it, use an admission policy or a webhook.' };
    const message = `Dropped the admission plugin ${name}, which is gone from 1.${removedIn}.`;
    context.reportDropped('admission-plugin-removed', at, message, isEnabled ? loss : undefined);
    return true;
  };
}

export const dropsApi: DropRule = (context, at, name, value) => {
  const removedIn = findApiVersionRemoval(name.split('/', 2).join('/'));
  if (removedIn === undefined || !context.checkDue(removedIn, at, `Dropping ${name} from the runtime config`))
    return false;
  const loss = { effect: 'The API server can no longer serve it.', fix: 'Check that no client still uses it.' };
  const message = `Dropped ${name} from the runtime config, because that API is gone from 1.${removedIn}.`;
  context.reportDropped('runtime-config-removed', at, message, isOn(value) ? loss : undefined);
  return true;
};

/** Removes the entries that `shouldDrop` selects from a map of feature gates or APIs. */
export function pruneSwitches(context: ConfigContext, map: Cursor, shouldDrop: DropRule): void {
  for (const name of map.keys()) {
    const at = map.at(name);
    if (shouldDrop(context, at, name, at.text)) removeWithEmptyParents(at);
  }
}

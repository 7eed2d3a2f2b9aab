import { featureGate, type Gate, kubeadmGate } from '../../../catalog/feature-gates.ts';
import { admissionPluginGoneIn, apiVersionGoneIn } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { removeWithEmptied } from './edits.ts';
import type { Scope } from './scope.ts';

/** Says whether a named switch has to go now, and reports it if so. */
export type Verdict = (scope: Scope, at: Cursor, name: string, value: string | undefined) => boolean;

const isOn = (value: string | undefined): boolean => !/^(?:f|false|0|no?|off)$/i.test(value ?? '');

function gateVerdict(lookUp: (name: string) => Gate | undefined): Verdict {
  return (scope, at, name, value) => {
    // From 1.31 a gate may be given as `kube:Name`.
    const gate = lookUp(name.replace(/^kube:/, ''));
    if (gate === undefined) return false;
    const isContrary = isOn(value) !== gate.endsOn;
    const refusedFrom = isContrary ? Math.min(gate.lockedIn, gate.goneIn) : gate.goneIn;
    if (refusedFrom > scope.to) return false;
    // Until it is locked, the gate still decides something on the running cluster.
    const isIdle = !isContrary && gate.lockedIn <= scope.from;
    if (!isIdle && !scope.needs(refusedFrom, at, `Dropping the feature gate ${name}`)) return false;
    const why = gate.goneIn <= scope.to ? `is gone from 1.${gate.goneIn}` : `is locked from 1.${gate.lockedIn}`;
    const loss = {
      effect: gate.endsOn
        ? 'It was off, and can no longer be turned off.'
        : 'It was on, and can no longer be turned on.',
      fix: 'Check that nothing relies on the old setting.',
    };
    scope.dropped(
      'feature-gate-removed',
      at,
      `Dropped the feature gate ${name}, which ${why}.`,
      isContrary ? loss : undefined,
    );
    return true;
  };
}

export const dropsGate = gateVerdict(featureGate);
export const dropsKubeadmGate = gateVerdict(kubeadmGate);

export const POD_SECURITY_POLICY_LOSS = {
  effect: 'Its enforcement is lost: no policy checks or changes pods any more.',
  fix: 'Label the namespaces for Pod Security admission; `kubeusher audit` names the level that each needs.',
};

export function pluginVerdict(isEnabled: boolean): Verdict {
  return (scope, at, name) => {
    const goneIn = admissionPluginGoneIn(name);
    if (goneIn === undefined || !scope.needs(goneIn, at, `Dropping the admission plugin ${name}`)) return false;
    const loss =
      name === 'PodSecurityPolicy'
        ? POD_SECURITY_POLICY_LOSS
        : { effect: 'Its enforcement is lost.', fix: 'If you rely on it, use an admission policy or a webhook.' };
    const message = `Dropped the admission plugin ${name}, which is gone from 1.${goneIn}.`;
    scope.dropped('admission-plugin-removed', at, message, isEnabled ? loss : undefined);
    return true;
  };
}

export const dropsApi: Verdict = (scope, at, name, value) => {
  const goneIn = apiVersionGoneIn(name.split('/', 2).join('/'));
  if (goneIn === undefined || !scope.needs(goneIn, at, `Dropping ${name} from the runtime config`)) return false;
  const loss = { effect: 'It can no longer be served.', fix: 'Check that no client still uses it.' };
  const message = `Dropped ${name} from the runtime config: that API is gone from 1.${goneIn}.`;
  scope.dropped('runtime-config-removed', at, message, isOn(value) ? loss : undefined);
  return true;
};

/** For switches that are the keys of a map. */
export function pruneSwitches(scope: Scope, holder: Cursor, drops: Verdict): void {
  for (const name of holder.keys()) {
    const at = holder.at(name);
    if (drops(scope, at, name, at.text)) removeWithEmptied(at);
  }
}

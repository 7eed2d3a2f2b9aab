import { predictRefusedSettings } from '../helpers/refused-settings.ts';
import type { Pitfall } from '../pitfall.ts';

export const featureGateUnknown: Pitfall = {
  id: 'feature-gate-unknown',
  title: 'A component is given a feature gate that its release lacks, or has locked',
  sources: ['https://github.com/kubernetes/component-base/blob/master/featuregate/feature_gate.go'],
  prevention: 'kubeusher upgrade drops removed and locked gates from config files.',
  predict: (cluster) => predictRefusedSettings(cluster, /^feature-gate-removed$/),
  logSignature: {
    patterns: [
      // When this is logged as a warning, the component keeps running.
      { pattern: /unrecognized feature gate: \w/, unless: /\bW\d{4} \d\d:/, within: 0 },
      /cannot set feature gate \w{1,80} to (true|false), feature is locked to/,
    ],
    cause: 'A Kubernetes component exits on a feature gate that it does not accept.',
    why: 'A gate is locked when its feature becomes stable, and removed a few releases later.',
    fix: "Remove the gate from the cluster's config. List what else a release refuses:\n$ kubeusher upgrade FILE --to VERSION",
  },
};

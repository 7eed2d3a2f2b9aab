import type { Pitfall } from '../pitfall.ts';

export const helmObjectForeign: Pitfall = {
  id: 'helm-object-foreign',
  title: 'A chart would take over objects that something else has created',
  sources: ['https://github.com/helm/helm/blob/main/pkg/action/validate.go'],
  logSignature: {
    patterns: [/invalid ownership metadata; (label|annotation) validation error/],
    cause: 'An object of the chart exists already, and does not belong to this release.',
    why: 'The object was applied from a manifest, came with the distribution, or is left from a release with another name.',
    fix: 'Remove that other installation, or use it in place of the chart. To adopt its objects, add --take-ownership to helm upgrade --install, which needs helm 3.17 or later.',
  },
};

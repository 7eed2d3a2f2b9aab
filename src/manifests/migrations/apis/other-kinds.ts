import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, ConversionBlocker } from './conversion.ts';

export function convertDisruptionBudget({ spec, isPartial, addDetail }: Conversion): void {
  const selector = spec.at('selector');
  const isEmpty =
    selector.isMap && selector.at('matchLabels').keys().length + selector.at('matchExpressions').items().length === 0;
  if (!isEmpty || isPartial) return;
  selector.remove();
  addDetail('removed its empty selector, which would match every pod in v1');
}

export function convertEndpointSlice({ object: { root }, warn }: Conversion): void {
  for (const endpoint of root.at('endpoints').items()) {
    const topology = endpoint.at('topology');
    const moves = { nodeName: 'kubernetes.io/hostname', zone: 'topology.kubernetes.io/zone' };
    const lost = topology.keys().filter((key) => !Object.values(moves).includes(key));
    if (lost.length > 0)
      warn(
        'topology-dropped',
        topology,
        `EndpointSlice v1 has no field for ${lost.join(', ')}.`,
        'This topology information was dropped. If you need it, put it in labels.',
      );
    for (const [key, old] of Object.entries(moves))
      if (topology.at(old).isSet) endpoint.at(key).setDefault(topology.at(old).text, ['topology']);
    topology.remove();
  }
}

export function convertPriorityLevel({ spec, to, addDetail }: Conversion): void {
  if (to.endsWith('v1beta2')) return;
  spec.at('limited', 'assuredConcurrencyShares').rename('nominalConcurrencyShares');
  const shares = spec.at('limited', 'nominalConcurrencyShares');
  if (shares.value !== 0 || !to.endsWith('/v1')) return;
  shares.set(30);
  addDetail('set its concurrency shares to 30, the default that 0 used to mean');
}

export function convertAccessReview({ spec }: Conversion): void {
  spec.at('group').rename('groups');
}

/** A v1alpha1 subject has an `apiVersion`. v1 has `apiGroup` instead, which has a default. */
export function convertBinding({ object: { root } }: Conversion): void {
  for (const subject of root.at('subjects').items()) subject.at('apiVersion').remove();
}

export function convertSigningRequest({ spec, isPartial }: Conversion): void {
  const usages = spec.at('usages');
  if (!isPartial) usages.setDefault(['digital signature', 'key encipherment']);
  const texts = usages.items().map(({ text }) => text);
  for (const [index, text] of [...texts.entries()].reverse())
    if (texts.indexOf(text) < index) usages.at(index).remove();
}

export function findSigningRequestBlockers({ root }: KubeObject): ConversionBlocker[] {
  const at = root.at('spec', 'signerName');
  if (at.isSet && at.text !== 'kubernetes.io/legacy-unknown') return [];
  return [
    {
      id: 'signer-missing',
      at,
      message: 'A v1 CertificateSigningRequest must name its signer.',
      fix: 'Set spec.signerName, such as kubernetes.io/kube-apiserver-client.',
    },
  ];
}

export function findEventBlockers({ root }: KubeObject): ConversionBlocker[] {
  const missing = ['action', 'reason', 'reportingController', 'reportingInstance'].filter((key) => !root.at(key).isSet);
  const rejected = root.keys().filter((key) => key.startsWith('deprecated') && root.at(key).isSet);
  const isTyped = /^(Normal|Warning)$/.test(root.at('type').text ?? '');
  const steps = [
    ...missing.map((key) => `set ${key}`),
    ...rejected.map((key) => `remove ${key}`),
    ...(isTyped ? [] : ['make type Normal or Warning']),
  ];
  return steps.length === 0
    ? []
    : [
        {
          id: 'event-incomplete',
          at: root,
          message: 'This Event does not meet the stricter rules of events.k8s.io/v1.',
          fix: `Edit the Event: ${steps.join(', ')}.`,
        },
      ];
}

function takeExcerpts(at: Cursor, keys: readonly string[]): object {
  return Object.fromEntries(keys.map((key) => [key, at.at(key).takeExcerpt()]));
}

export function convertDevices({ object: { apiVersion, kind }, spec }: Conversion): void {
  if (!apiVersion.endsWith('v1beta1')) return;
  const claim = kind === 'ResourceClaimTemplate' ? spec.at('spec') : spec;
  for (const request of claim.at('devices', 'requests').items()) {
    const keys = request.keys().filter((key) => key !== 'name' && key !== 'firstAvailable' && key !== 'exactly');
    request.replaceKeys(keys, { exactly: takeExcerpts(request, keys) });
  }
  for (const device of kind === 'ResourceSlice' ? spec.at('devices').items() : []) {
    const keys = device.at('basic').keys();
    if (keys.length === 0) device.at('basic').remove();
    else device.replaceKeys(['basic'], takeExcerpts(device.at('basic'), keys));
  }
}

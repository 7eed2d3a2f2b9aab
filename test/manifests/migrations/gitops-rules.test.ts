import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { object, runUpgradeOnText } from '../../support/upgrades.ts';

const argo = (kind: string, spec: object) => object('argoproj.io/v1alpha1', kind, stringify({ spec }));
const OLD = { group: 'extensions', kind: 'Ingress' };
const NEW = { group: 'networking.k8s.io', kind: 'Ingress' };
const CRD = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' };

describe("Argo CD's ignoreDifferences", () => {
  const upgrade = (entry: object, from?: number) => {
    const { value, problems } = runUpgradeOnText(argo('Application', { ignoreDifferences: [entry] }), { from });
    return { entries: value.spec.ignoreDifferences, problems };
  };

  test.each([
    [OLD, 'jsonPointers', '/spec/backend/servicePort', '/spec/defaultBackend/service/port'],
    [OLD, 'jsonPointers', '/metadata/annotations/serviceName', '/metadata/annotations/serviceName'],
    [
      NEW,
      'jqPathExpressions',
      '.spec.rules[].http.paths[]?.backend | .serviceName',
      '.spec.rules[].http.paths[]?.backend | .service.name',
    ],
    [
      CRD,
      'jsonPointers',
      '/spec/conversion/webhookClientConfig/caBundle',
      '/spec/conversion/webhook/clientConfig/caBundle',
    ],
    [CRD, 'jsonPointers', '/spec/preserveUnknownFields', '/spec/preserveUnknownFields'],
    [CRD, 'jqPathExpressions', '.spec.validation.openAPIV3Schema', '.spec.versions[].schema.openAPIV3Schema'],
    [{ group: 'autoscaling', kind: 'HorizontalPodAutoscaler' }, 'jsonPointers', '/spec/metrics', '/spec/metrics'],
    [{ group: 'toys.example', kind: 'Ingress' }, 'jsonPointers', '/spec/backend', '/spec/backend'],
  ])('for %j, %s %s becomes %s', (type, key, before, after) => {
    expect(upgrade({ ...type, [key]: [before] })).toEqual({
      entries: [{ ...(type === OLD ? NEW : type), [key]: [after] }],
      problems: [],
    });
  });

  test('gets an error for a path that now exists once for each version', () => {
    expect(upgrade({ ...CRD, jsonPointers: ['/spec/validation'] }).problems).toMatchObject([
      { id: 'target-outdated', severity: 'error', line: 10 },
    ]);
  });

  test('covers both versions while the cluster serves both, and then only the new one', () => {
    const jsonPointers = ['/spec/backend', '/spec/defaultBackend'];
    const first = runUpgradeOnText(
      argo('Application', { ignoreDifferences: [{ ...OLD, jsonPointers: ['/spec/backend'] }] }),
      { from: 21 },
    );
    expect(first.value.spec.ignoreDifferences).toEqual([OLD, NEW].map((type) => ({ ...type, jsonPointers })));
    expect(runUpgradeOnText(first.text).value.spec.ignoreDifferences).toEqual([
      { ...NEW, jsonPointers: ['/spec/defaultBackend'] },
    ]);
  });

  test('keeps the old path of a rule for every kind', () => {
    expect(upgrade({ group: '*', kind: '*', jsonPointers: ['/spec/backend'] }).entries[0].jsonPointers).toEqual([
      '/spec/backend',
      '/spec/defaultBackend',
    ]);
  });
});

test('an AppProject allows, denies and ignores the same kinds as before', () => {
  const [extensions, apps] = ['extensions', 'apps'].map((group) => ({ group, kind: '*' }));
  const { value } = runUpgradeOnText(
    argo('AppProject', {
      clusterResourceWhitelist: [extensions],
      namespaceResourceWhitelist: [extensions, apps],
      namespaceResourceBlacklist: [{ group: 'extensions', kind: 'NetworkPolicy' }],
      orphanedResources: { ignore: [{ ...OLD, name: 'web' }] },
    }),
  );
  const policies = { group: 'networking.k8s.io', kind: 'NetworkPolicy' };
  expect(value.spec).toEqual({
    clusterResourceWhitelist: [extensions],
    namespaceResourceWhitelist: [extensions, apps, policies, NEW],
    namespaceResourceBlacklist: [policies],
    orphanedResources: { ignore: [{ ...NEW, name: 'web' }] },
  });
});

describe('argocd-cm', () => {
  const upgrade = (data: object, from?: number) =>
    runUpgradeOnText(object('v1', 'ConfigMap', stringify({ data }), 'argocd-cm'), { from });
  const SCRIPT = 'hs = {}\nreturn hs\n';
  const ignore = (path: string) => stringify({ jsonPointers: [path] });
  const key = (name: string, { group, kind }: typeof OLD) => `resource.customizations.${name}.${group}_${kind}`;

  test('has its customizations moved, in both of their forms', () => {
    const settings = (type: typeof OLD, path: string) => ({
      [key('health', type)]: SCRIPT,
      [key('ignoreDifferences', type)]: ignore(path),
      'resource.customizations': stringify({ [`${type.group}/Ingress`]: { ignoreDifferences: ignore(path) } }),
    });
    expect(upgrade(settings(OLD, '/spec/backend')).value.data).toEqual(settings(NEW, '/spec/defaultBackend'));
  });

  test('has a customization for both groups while the cluster serves both', () => {
    const both = { [key('health', OLD)]: SCRIPT, [key('health', NEW)]: SCRIPT };
    expect(upgrade({ [key('health', OLD)]: SCRIPT }, 21).value.data).toEqual(both);
  });

  test('gets a warning for a script that reads an old field', () => {
    const { problems } = upgrade({ [key('health', NEW)]: 'return obj.spec.backend.serviceName' });
    expect(problems).toMatchObject([{ id: 'target-outdated', severity: 'warning' }]);
  });

  test('excludes the same kinds as before', () => {
    const filter = { apiGroups: ['extensions'], kinds: ['Ingress'], clusters: ['*.local'] };
    const { value } = upgrade({ 'resource.exclusions': stringify([filter]) });
    expect(parse(value.data['resource.exclusions'])).toEqual([filter, { ...filter, apiGroups: [NEW.group] }]);
  });
});

describe("a HelmRelease's drift detection", () => {
  const release = (target: object, path: string) =>
    object(
      'helm.toolkit.fluxcd.io/v2',
      'HelmRelease',
      stringify({ spec: { driftDetection: { ignore: [{ target, paths: [path] }] } } }),
    );
  const text = release({ ...OLD, version: 'v1beta1' }, '/spec/backend');

  test('follows its objects and their fields', () => {
    expect(runUpgradeOnText(text).text).toBe(release({ ...NEW, version: 'v1' }, '/spec/defaultBackend'));
  });

  test('waits with --from', () => {
    expect(runUpgradeOnText(text, { from: 21 })).toMatchObject({ text, problems: [{ id: 'change-deferred' }] });
  });

  test('gets an error for a target of several kinds', () => {
    const { problems } = runUpgradeOnText(release({ group: 'extensions' }, '/spec'));
    expect(problems).toMatchObject([{ id: 'target-outdated', severity: 'error' }]);
  });
});

test.each([
  ['kustomize.toolkit.fluxcd.io/v1', 'Kustomization', (reference: object) => ({ healthCheckExprs: [reference] })],
  ['flagger.app/v1beta1', 'Canary', (ingressRef: object) => ({ ingressRef })],
])('a reference in a %s %s follows its object', (apiVersion, kind, toSpec) => {
  const withReference = (version: string) =>
    object(apiVersion, kind, stringify({ spec: toSpec({ apiVersion: version, kind: 'Ingress' }) }));
  expect(runUpgradeOnText(withReference('extensions/v1beta1')).text).toBe(withReference('networking.k8s.io/v1'));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ADDONS } from '../../../src/addons/addons.ts';
import { mergeThreeWays } from '../../../src/engine/folder/merge.ts';
import { formatFactsFile, parseFacts } from '../../../src/host/facts/facts-file.ts';
import { importConfig } from '../../../src/importers/import-config.ts';
import { InputError } from '../../../src/model/errors.ts';
import { SPEC_FILE } from '../../../src/model/folder-paths.ts';
import type { Spec } from '../../../src/model/spec.ts';
import { plan } from '../../../src/plan/plan.ts';
import { formatLock, parseLock } from '../../../src/spec/lock.ts';
import { checkNativeConfig } from '../../../src/spec/native-config.ts';
import { parseSpec } from '../../../src/spec/parse-spec.ts';
import { formatSpec } from '../../../src/spec/write-spec.ts';
import { buildValidPlan } from '../../support/plans.ts';
import { arbitraryDamage, arbitraryDamagedText, arbitraryWrongShape, buildFuzzOptions } from './damage.ts';
import { FACTS, FULL_SPEC, K3S_CONFIG, KIND_CONFIG, KIND_SPEC, RKE_CONFIG } from './samples.ts';

const arbitraryBrokenText = (...texts: string[]) =>
  fc.oneof(arbitraryDamagedText(texts), arbitraryWrongShape(texts.map((text) => parse(text))));

/** Returns `undefined` if the input is refused, and asserts that the error has a file and a next step. */
function readUnlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect([error.place.file, error.fix]).toEqual(['f', expect.stringMatching(/\w/)]);
    return undefined;
  }
}

const checkConfig = (spec: Spec) => checkNativeConfig(spec, () => ({ file: 'f' }));

test('a damaged spec is refused, or planned and written back with the same meaning', () => {
  const property = fc.property(arbitraryBrokenText(FULL_SPEC, KIND_SPEC), (text) => {
    const source = readUnlessRefused(() => parseSpec(text, 'f', ADDONS));
    const distro = source?.spec.distro;
    const spec = distro && readUnlessRefused(() => checkConfig({ ...source?.spec, distro }));
    if (spec === undefined) return;
    const result = plan({ spec, source });
    const written = result.cluster && result.files.find(({ path }) => path === SPEC_FILE);
    if (written)
      expect(checkConfig({ distro: spec.distro, ...parseSpec(written.text, 'f', ADDONS).spec })).toMatchObject(spec);
  });
  fc.assert(property, buildFuzzOptions(500));
});

test('a damaged lock is refused, or read and used for a plan', () => {
  const spec: Spec = { distro: 'kind', cni: 'flannel', ingress: 'traefik' };
  const property = fc.property(arbitraryBrokenText(buildValidPlan(spec).text('kubeusher.lock')), (text) => {
    const lock = readUnlessRefused(() => parseLock(text, 'f', ADDONS));
    if (lock === undefined) return;
    expect(parseLock(formatLock(lock, ADDONS), 'f', ADDONS)).toEqual(lock);
    plan({ spec, lock });
  });
  fc.assert(property, buildFuzzOptions(300));
});

test('damaged facts are refused, or read and used for a plan', () => {
  const property = fc.property(arbitraryBrokenText(FACTS, formatFactsFile(parseFacts(FACTS, 'f'))), (text) => {
    const facts = readUnlessRefused(() => parseFacts(text, 'f'));
    if (facts === undefined) return;
    expect(parseFacts(formatFactsFile(facts), 'f')).toEqual(facts);
    plan({ spec: { distro: 'k3s' }, facts: new Map([['control-plane-1', facts]]) });
  });
  fc.assert(property, buildFuzzOptions(300));
});

test('a damaged config is refused, or imported as a spec that can be planned', () => {
  const property = fc.property(
    arbitraryBrokenText(K3S_CONFIG, KIND_CONFIG, RKE_CONFIG),
    fc.boolean(),
    (text, asRke2) => {
      const requestedDistro = text.includes('tls-san')
        ? 'k3s'
        : asRke2 && text.includes('cluster_name')
          ? 'rke2'
          : undefined;
      const imported = readUnlessRefused(() => importConfig({ file: 'f', text, read: () => null }, requestedDistro));
      if (imported === undefined) return;
      for (const { path } of imported.files) expect(path).toMatch(/^(\.?\w[\w.-]*\/)*\w[\w.-]*$/);
      plan({
        spec: checkConfig({ distro: imported.spec.distro, ...parseSpec(formatSpec(imported.spec), 'f', ADDONS).spec }),
      });
    },
  );
  fc.assert(property, buildFuzzOptions(400));
});

test('a merge loses no line that the user added', () => {
  const property = fc.property(arbitraryDamage, arbitraryDamage, (ours, theirs) => {
    const [yours, generated] = [theirs(RKE_CONFIG), ours(RKE_CONFIG)];
    const added = yours.split('\n').filter((line) => !RKE_CONFIG.split('\n').includes(line));
    const { text } = mergeThreeWays('cluster.yml', RKE_CONFIG, yours, generated);
    expect(text.split('\n')).toEqual(expect.arrayContaining(added));
  });
  fc.assert(property, buildFuzzOptions(300));
});

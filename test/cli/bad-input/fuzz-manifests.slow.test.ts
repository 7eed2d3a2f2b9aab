import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { ManifestFile } from '../../../src/manifests/edit/manifest-file.ts';
import { listDeployedWorkloads } from '../../../src/manifests/migrations/kustomize/built-workloads.ts';
import { auditWorkloads } from '../../../src/manifests/pod-security/audit.ts';
import { OLD_OBJECTS, runUpgradeOnText } from '../../support/upgrades.ts';
import { arbitraryDamagedText, arbitraryLayout, arbitraryWrongShape, buildFuzzOptions } from './damage.ts';
import { DEPLOYMENT, INGRESS, KIND_CONFIG, KUBEADM_CONFIG, RKE_CONFIG } from './samples.ts';

const TEXTS = [...Object.values(OLD_OBJECTS).flat(), DEPLOYMENT, INGRESS, KIND_CONFIG, KUBEADM_CONFIG, RKE_CONFIG];
const VALUES: unknown[] = TEXTS.map((text) => parse(text));

const parseManifest = (text: string) => new ManifestFile({ path: 'a.yaml', text });
const listEditFailures = ({ findings }: ReturnType<typeof runUpgradeOnText>) =>
  findings.filter(({ id }) => id === 'edit-failed');

function parseIndependently(text: string) {
  const documents = parseAllDocuments(text, { version: '1.1', logLevel: 'silent' });
  return documents.every(({ errors }) => errors.length === 0)
    ? documents.map((document) => document.toJS())
    : undefined;
}

test('an upgrade gives the same objects in any layout, and loses no comment', () => {
  const sample = fc.constantFrom(...VALUES).chain((value) => fc.tuple(fc.constant(value), arbitraryLayout(value)));
  const property = fc.property(sample, ([value, text]) => {
    // Skip samples that the yaml library, which has bugs of its own, did not format correctly.
    fc.pre(isDeepStrictEqual(parseIndependently(text), [value]));
    const [result, expected] = [runUpgradeOnText(text), runUpgradeOnText(JSON.stringify(value))];
    expect(listEditFailures(result)).toEqual([]);
    expect(result.values).toEqual(expected.values);
    expect(parseIndependently(result.text)).toEqual(expected.values);
    for (const comment of text.match(/# c\d+\./g) ?? []) expect(result.text).toContain(comment);
  });
  fc.assert(property, buildFuzzOptions(300));
});

test('a damaged manifest is left as it is, or upgraded as its values would be', () => {
  const property = fc.property(arbitraryDamagedText(TEXTS), (text) => {
    const [file, result] = [parseManifest(text), runUpgradeOnText(text)];
    if (file.roots.length === 0 || listEditFailures(result).length > 0) expect(result.text).toBe(text);
    else if (result.text !== text) expect(result.values).toEqual(runUpgradeOnText(file.renderWithoutAliases()).values);
  });
  fc.assert(property, buildFuzzOptions(1000));
});

test('a value of the wrong type crashes neither upgrade nor audit', () => {
  const property = fc.property(arbitraryWrongShape(VALUES), (text) => {
    const result = runUpgradeOnText(text);
    expect(listEditFailures(result)).toEqual([]);
    expect(JSON.parse(result.text)).toEqual(result.value);
    auditWorkloads(listDeployedWorkloads([parseManifest(text)], []), 'restricted', undefined);
  });
  fc.assert(property, buildFuzzOptions(500));
});

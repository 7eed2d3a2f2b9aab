import { expect, test } from 'vitest';
import { formatFactsFile, parseFacts } from '../../src/host/facts/facts-file.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';

const assume = (id: string) => getTypicalFacts(id) ?? expect.unreachable();
const parse = (json: object) => parseFacts(JSON.stringify(json, null, 2), 'a.json');
const store = (json: object) => JSON.parse(formatFactsFile(parse(json)));

test.each([...TYPICAL_HOSTS.map(({ id }) => id), 'ubuntu', 'sles'])('%s is read back as it was assumed', (id) => {
  const text = formatFactsFile(assume(id));
  expect(text).not.toContain('null');
  expect(parseFacts(text, 'a.json')).toEqual(assume(id));
});

test('an assumed OS is stored by its name, and a name without a version keeps the one that it stood for', () => {
  expect(store(assume('rocky-9'))).toEqual({ formatVersion: 2, assumedFrom: 'rocky-9' });
  const older = { formatVersion: 2, assumedFrom: 'rocky', os: { versionId: '8' } };
  expect(store(older)).toEqual(older);
  expect(parse(older).cgroups.version).toBe(1);
});

test('the edits of a file in format 1 are kept', () => {
  const typical = assume('rocky-9');
  const edits = { firewall: null, cpus: 4, selinux: { mode: 'permissive' } };
  const edited = { ...typical, ...edits, selinux: { ...typical.selinux, ...edits.selinux } };
  expect(store(edited)).toEqual({ formatVersion: 2, assumedFrom: 'rocky-9', ...edits });
  expect({ ...parse(store(edited)), unknown: {} }).toEqual({ ...edited, unknown: {} });
});

test('facts from --facts are stored whole', () => {
  expect(store({ ...assume('rocky-9'), assumedFrom: 'file' })).toMatchObject({ formatVersion: 1, os: { id: 'rocky' } });
});

test.each([
  [{ assumedFrom: 'rocky-99' }, /need an OS that this kubeusher knows/],
  [{ assumedFrom: 'rocky-9', firewall: 'pf' }, /firewall cannot be "pf"/],
  [{ assumedFrom: 'rocky-9', firewal: 'none' }, /There is no fact firewal/],
  [{ assumedFrom: 'rocky-9', selinux: { mod: 'disabled' } }, /There is no fact selinux.mod/],
])('%j is refused', (json, message) => {
  expect(() => parse({ formatVersion: 2, ...json })).toThrow(message);
});

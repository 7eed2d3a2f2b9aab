import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { formatFactsFile, listUnexplainedFacts, parseFacts } from '../../src/host/facts/facts-file.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';
import { buildUnknownFacts } from '../../src/host/facts/unknown-facts.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { InputError } from '../../src/model/errors.ts';
import { createStandIns } from './fixtures.ts';

function parseOrGetError(text: string): unknown {
  try {
    return parseFacts(text, 'f.json');
  } catch (error) {
    return error instanceof InputError ? { message: error.message, fix: error.fix, ...error.place } : error;
  }
}

test('facts survive a round trip, in the order that detect gives', async () => {
  const detected = await detect(
    createLocalHost({ env: { PATH: createStandIns({ docker: 'exit 1', podman: 'echo {}' }) } }),
  );
  for (const facts of [
    detected,
    buildUnknownFacts('Why not.'),
    ...TYPICAL_HOSTS.map(({ id }) => ({ ...(getTypicalFacts(id) ?? expect.unreachable()), assumedFrom: 'file' })),
  ]) {
    expect(formatFactsFile(facts)).toBe(`${JSON.stringify(facts, null, 2)}\n`);
    expect(parseFacts(formatFactsFile(facts), 'f.json')).toEqual(facts);
  }
});

test('accepts a subset of the facts, with values in any letter case', () => {
  const given = {
    findings: [{ id: 'x' }],
    selinux: { mode: 'Enforcing' },
    os: { versionId: 9, name: 'a\x1b[2Jb' },
    cgroups: null,
    engines: [{ name: 'Docker', state: 'ready' }],
    proxy: { http: 'http://me:secret@proxy' },
  };
  const facts = parseFacts(`\uFEFF${JSON.stringify(given)}`, 'f.json');
  expect(facts).toMatchObject({
    selinux: { mode: 'enforcing', configured: null },
    os: { versionId: '9', name: 'ab', family: null },
    cgroups: { version: null },
    engines: [{ name: 'docker', rootless: null }],
    proxy: { http: 'http://proxy', https: '' },
    tools: { kind: { installed: null } },
  });
  expect(facts).not.toHaveProperty('findings');
  expect(listUnexplainedFacts(facts)).toEqual([]);
  expect(parseFacts(formatFactsFile(facts), 'f.json')).toEqual(facts);
});

test.for<[string, RegExp, RegExp, number | undefined]>([
  ['', /empty/, /detect --json/, undefined],
  ['{\n"cpus": 2\n"arch": "arm"\n}', /not valid JSON/, /Correct it/, 3],
  ['{\n"cpus": 2,\n"arch": arm\n}', /not valid JSON/, /Correct it/, 3],
  ['[]', /one JSON object/, /detect --json/, undefined],
  ['{"formatVersion": 1, "findings": [], "os": {}}', /no fact/, /detect --json/, undefined],
  ['{\n"formatVersion": 3,\n"cpus": "many"}', /format 3.*newer/, /newer kubeusher/, 2],
  [
    '{\n\t"selinux": {\n\t\t"mode": "enforcng"\n\t}\n}',
    /selinux.mode cannot be "enforcng"/,
    /Did you mean enforcing/,
    3,
  ],
  ['{\n"cpus": -1}', /cpus cannot be -1/, /whole number/, 2],
  ['{"os": {"versionId": 22.10}}', /os.versionId/, /quotes/, 1],
  ['{"selinux": "enforcing"}', /selinux cannot be/, /an object/, 1],
  ['{"network": {"routes": [\n{"cidr": "10/8", "device": "a"}]}}', /network.routes\[0\].cidr/, /IPv4 range/, 2],
  ['{"engines": [{"name": "docker"}]}', /engines\[0\].state is missing/, /ready/, 1],
  ['{"cpus": 2,\n"selinx": {"mode": "enforcing"}}', /no fact selinx/, /Did you mean selinux/, 2],
])('refuses %j', ([text, message, fix, line]) => {
  expect(parseOrGetError(text)).toEqual({
    message: expect.stringMatching(message),
    fix: expect.stringMatching(fix),
    file: 'f.json',
    line,
  });
});

test('every input gives either facts or an InputError', () => {
  const key = fc.constantFrom(...Object.keys(buildUnknownFacts('')), '__proto__');
  const texts = fc.oneof(
    fc.string(),
    fc.json(),
    fc.dictionary(key, fc.jsonValue(), { maxKeys: 2 }).map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(texts, (text) => void expect(parseOrGetError(text)).not.toBeInstanceOf(Error)),
    { seed: 1, numRuns: 1000 },
  );
});

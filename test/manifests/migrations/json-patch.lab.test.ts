import { execa } from 'execa';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { applyOperation } from '../../../src/manifests/migrations/kustomize/json-patch.ts';
import { ObjectField } from '../../../src/manifests/pod-security/object-field.ts';
import { useComponent } from '../../lab/component.ts';
import { getLabBinary, MINORS } from '../../lab/programs.ts';
import { makeTempDir } from '../../support/folders.ts';

const kubectl = useComponent('kubectl', () => ({ path: getLabBinary(MINORS[34], 'kubectl') }));

const OBJECT = `{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": {
  "list": [1, 2, 3], "items": [{"a": 1}, null], "map": {"a": 1, "b": [true]}, "empty": null, "text": "t",
  "a/b": 1, "c~d": 2, "~1": 3, "own": {"constructor": {"a": 1}, "__proto__": {"a": 2}}}}`;

/** Each case has the operation, its paths below /spec, and its value as JSON. */
const CASES = `
add /new 1 · add /text {"a":null} · add /new null · add /new · add / 1 · add /x~1y~0z 1 · add /map/0 1 · add /map/- 1
add /missing/a 1 · add /empty/a 1 · add /text/a 1 · add /items/1/a 1 · add /items/-2/b 1 · add /items/-/b 1
add /list/- 9 · add /list/0 9 · add /list/3 9 · add /list/4 9 · add /list/01 9 · add /list/x 9 · add /list/ 9
add /list/-1 9 · add /list/-4 9 · add /list/-5 9
remove /text · remove /empty · remove /missing · remove /a~1b · remove /c~0d · remove /~01 · remove /text/0
remove /list/0 · remove /list/3 · remove /list/-1 · remove /list/-3 · remove /list/-4 · remove /list/- · remove /list/length
replace /text 1 · replace /text null · replace /text · replace /empty 1 · replace /missing 1 · replace /missing/a 1
replace /list/2 9 · replace /list/3 9 · replace /list/-1 9 · replace /list/-4 9 · replace /list/- 9 · replace /items/1 9
move /text /new · move /empty /new · move /missing /new · move /text /missing/a · move /map /map/c · move /map/b /map
move /list/0 /list/2 · move /list/0 /list/3 · move /list/0 /list/- · move /list/0 /list/-2 · move /list/-1 /new
copy /map /new · copy /map /map/c · copy /empty /new · copy /missing /new · copy /missing/a /new
copy /text /list/1 · copy /text /list/9 · copy /list/3 /new · copy /list/-1 /list/-
test /text "t" · test /text "u" · test /text · test /text null · test /list/0 "1" · test /list/-1 3 · test /list/7 null
test /map {"b":[true],"a":1} · test /map {"a":1} · test /list [1,2,3] · test /list [3,2,1]
test /empty null · test /empty 1 · test /missing null · test /missing 1 · test /missing/a null
add /__proto__ {"polluted":1} · add /__proto__/polluted 1 · add /constructor/prototype/polluted 1 · add /map/constructor 1
add /own/__proto__/b 1 · replace /own/constructor/a 9 · remove /own/__proto__ · remove /toString · copy /own /new
test /own/constructor {"a":1} · test /map/constructor null · merge /text 1`
  .trim()
  .split(/ · |\n/);

function parseCase(text: string) {
  const [op, path, last] = text.split(' ');
  if (op === 'move' || op === 'copy') return { op, from: `/spec${path}`, path: `/spec${last}` };
  return { op, path: `/spec${path}`, ...(last && { value: JSON.parse(last) }) };
}

test.each([
  ...CASES.map((text) => [text, parseCase(text)]),
  ['a path without its first slash', { op: 'add', path: 'spec/new', value: 1 }],
  ['replacing the whole object', { op: 'replace', path: '', value: { ...JSON.parse(OBJECT), spec: 1 } }],
  ['adding the whole object', { op: 'add', path: '', value: JSON.parse(OBJECT) }],
])('%s gives the same result as kustomize', async (_, operation) => {
  const folder = makeTempDir({
    'thing.yaml': OBJECT,
    'patch.json': JSON.stringify([operation]),
    'kustomization.yaml': 'resources: [thing.yaml]\npatches: [{ path: patch.json, target: { kind: Thing } }]\n',
  });
  const { failed, stdout } = await execa(kubectl().path, ['kustomize', folder], { reject: false });
  const target = JSON.parse(OBJECT);
  // The values are compared as JSON, since toEqual mistakes a `constructor` key for the class.
  const sorted = (value: unknown) =>
    JSON.stringify(value, (_, part) =>
      part && typeof part === 'object' && !Array.isArray(part)
        ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
        : part,
    );
  expect(sorted(applyOperation(target, new ObjectField(operation)))).toBe(failed ? undefined : sorted(load(stdout)));
  expect(sorted(target)).toBe(sorted(JSON.parse(OBJECT)));
  expect({}).not.toHaveProperty('polluted');
});

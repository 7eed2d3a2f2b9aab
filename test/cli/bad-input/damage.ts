import fc from 'fast-check';
import { Document, isCollection, isNode, isScalar, Scalar, visit } from 'yaml';

/** For a longer search: FUZZ_SEED=7 FUZZ_TIMES=50 npx vitest run test/cli/bad-input/fuzz */
export const buildFuzzOptions = (count: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_TIMES ?? 1),
});

const FRAGMENTS = [
  ...'" \' : - ? # , [ ] { } & * ! | > % @ ` \\ = ~ . / 0 -1 1e999 0x null << __proto__ constructor $(x)'.split(' '),
  ...[' ', '  ', '\t', '\n', '\r', '\r\n', '\n\n', '\n  ', '\n- ', '\n---\n', '\n...\n', ': ', '- ', '? ', ' # c'],
  ...[' &a ', ' *a', ' !!str ', ' !!binary ', ' !!set ', ' !x ', ' |\n', ' >-\n', '{{ x }}'],
  ...['\0', '\x1b[2J', '\x85', '\u00a0', '\u2028', '\ufeff', 'é', '😀'],
];

type Damage = (text: string) => string;

const position = fc.nat(1_000_000).map((number) => (length: number) => number % (length + 1));
const uniformPosition = fc.noBias(position);

const characterEdit = fc.tuple(uniformPosition, fc.nat(6), fc.constantFrom('', ...FRAGMENTS)).map(
  ([at, cut, fragment]): Damage =>
    (text) =>
      text.slice(0, at(text.length)) + fragment + text.slice(at(text.length) + Math.max(0, cut - 3)),
);

const lineEdit = fc
  .tuple(
    uniformPosition,
    uniformPosition,
    fc.constantFrom('drop', 'copy', 'move', 'cut', 'value'),
    fc.constantFrom(...FRAGMENTS),
  )
  .map(
    ([from, to, how, fragment]): Damage =>
      (text) => {
        const lines = text.split('\n');
        const index = from(lines.length - 1);
        const line = lines[index];
        if (how === 'cut') return lines.slice(0, index).join('\n');
        if (how === 'value') lines[index] = line.replace(/(:|$).*/, (_, colon) => `${colon} ${fragment}`);
        if (how === 'drop' || how === 'move') lines.splice(index, 1);
        if (how === 'copy' || how === 'move') lines.splice(to(lines.length), 0, line);
        return lines.join('\n');
      },
  );

/** One to three random edits, like typing and editor mistakes. */
export const arbitraryDamage = fc.array(fc.oneof(characterEdit, lineEdit), { minLength: 1, maxLength: 3 }).map(
  (all): Damage =>
    (text) =>
      all.reduce((damaged, apply) => apply(damaged), text),
);

export function arbitraryDamagedText(samples: readonly string[]) {
  return fc.tuple(fc.constantFrom(...samples), arbitraryDamage).map(([text, apply]) => apply(text));
}

/** Generates a sample as JSON, with one of its parts replaced by a value of another type. */
export function arbitraryWrongShape(samples: readonly unknown[]) {
  const replacement = fc.constantFrom<unknown>(
    null,
    '',
    'text',
    0,
    -1.5,
    true,
    [],
    {},
    [null],
    [[]],
    ['a'],
    [{}],
    { a: null },
    { a: { b: 1 } },
  );
  return fc.tuple(fc.constantFrom(...samples), uniformPosition, replacement).map(([sample, at, value]) => {
    const copy = structuredClone(sample);
    const listSlots = (parent: unknown): [object, string][] =>
      typeof parent === 'object' && parent !== null
        ? Object.entries(parent).flatMap(([key, item]): [object, string][] => [[parent, key], ...listSlots(item)])
        : [];
    const slots = listSlots(copy);
    const [parent, key] = slots[at(slots.length - 1)];
    Object.assign(parent, { [key]: value });
    return JSON.stringify(copy, null, 2);
  });
}

/** Generates the value as YAML, with a random style for each node and numbered comments between them. */
export function arbitraryLayout(value: unknown) {
  const style = fc.record({
    dice: fc.noBias(fc.array(fc.nat(11), { minLength: 61, maxLength: 61 })),
    indent: fc.integer({ min: 2, max: 5 }),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30, 80),
    eol: fc.constantFrom('\n', '\r\n'),
    hasLastBreak: fc.boolean(),
  });
  return style.map(({ dice, eol, hasLastBreak, ...options }) => {
    const document = new Document(value, { compat: 'yaml-1.1' });
    let count = 0;
    const roll = () => dice[count++ % dice.length];
    visit(document, (key, node) => {
      if (!isNode(node)) return;
      if (isCollection(node)) node.flow = roll() < 2;
      const quotes = [
        Scalar.QUOTE_DOUBLE,
        Scalar.QUOTE_SINGLE,
        key === 'key' ? undefined : Scalar.BLOCK_LITERAL,
      ] as const;
      if (isScalar(node) && typeof node.value === 'string') node.type = quotes[roll()];
      if (roll() === 0) node.commentBefore = ` c${count}.`;
      if (roll() === 0 && key !== 'key') node.comment = ` c${count}.`;
      if (roll() === 0) node.spaceBefore = true;
    });
    const text = document.toString(options);
    return (hasLastBreak ? text : text.trimEnd()).replaceAll('\n', eol);
  });
}

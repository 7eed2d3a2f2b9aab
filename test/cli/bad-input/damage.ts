import fc from 'fast-check';
import { Document, isCollection, isNode, isScalar, Scalar, visit } from 'yaml';

/** For a longer search: FUZZ_SEED=7 FUZZ_TIMES=50 npx vitest run test/bad-input/fuzz */
export const runs = (count: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_TIMES ?? 1),
});

const SCRAPS = [
  ...'" \' : - ? # , [ ] { } & * ! | > % @ ` \\ = ~ . / 0 -1 1e999 0x null << __proto__ constructor $(x)'.split(' '),
  ...[' ', '  ', '\t', '\n', '\r', '\r\n', '\n\n', '\n  ', '\n- ', '\n---\n', '\n...\n', ': ', '- ', '? ', ' # c'],
  ...[' &a ', ' *a', ' !!str ', ' !!binary ', ' !!set ', ' !x ', ' |\n', ' >-\n', '{{ x }}'],
  ...['\0', '\x1b[2J', '\x85', '\u00a0', '\u2028', '\ufeff', 'é', '😀'],
];

type Damage = (text: string) => string;

const place = fc.nat(1_000_000).map((number) => (length: number) => number % (length + 1));
const anywhere = fc.noBias(place);

const inText = fc.tuple(anywhere, fc.nat(6), fc.constantFrom('', ...SCRAPS)).map(
  ([at, cut, scrap]): Damage =>
    (text) =>
      text.slice(0, at(text.length)) + scrap + text.slice(at(text.length) + Math.max(0, cut - 3)),
);

const inLines = fc
  .tuple(anywhere, anywhere, fc.constantFrom('drop', 'copy', 'move', 'cut', 'value'), fc.constantFrom(...SCRAPS))
  .map(
    ([from, to, how, scrap]): Damage =>
      (text) => {
        const lines = text.split('\n');
        const index = from(lines.length - 1);
        const line = lines[index];
        if (how === 'cut') return lines.slice(0, index).join('\n');
        if (how === 'value') lines[index] = line.replace(/(:|$).*/, (_, colon) => `${colon} ${scrap}`);
        if (how === 'drop' || how === 'move') lines.splice(index, 1);
        if (how === 'copy' || how === 'move') lines.splice(to(lines.length), 0, line);
        return lines.join('\n');
      },
  );

/** Slips of the hand and of the editor. */
export const damage = fc.array(fc.oneof(inText, inLines), { minLength: 1, maxLength: 3 }).map(
  (all): Damage =>
    (text) =>
      all.reduce((damaged, one) => one(damaged), text),
);

export function damaged(samples: readonly string[]) {
  return fc.tuple(fc.constantFrom(...samples), damage).map(([text, apply]) => apply(text));
}

/** The same value, with one of its parts replaced by one of another shape. */
export function reshaped(samples: readonly unknown[]) {
  const odd = fc.constantFrom<unknown>(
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
  return fc.tuple(fc.constantFrom(...samples), anywhere, odd).map(([sample, at, value]) => {
    const copy = structuredClone(sample);
    const slotsOf = (holder: unknown): [object, string][] =>
      typeof holder === 'object' && holder !== null
        ? Object.entries(holder).flatMap(([key, item]): [object, string][] => [[holder, key], ...slotsOf(item)])
        : [];
    const slots = slotsOf(copy);
    const [holder, key] = slots[at(slots.length - 1)];
    Object.assign(holder, { [key]: value });
    return JSON.stringify(copy, null, 2);
  });
}

/** The same value, with each node in a style of its own and numbered comments among them. */
export function laidOut(value: unknown) {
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

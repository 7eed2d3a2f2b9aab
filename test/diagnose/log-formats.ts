const mapLines = (change: (line: string, at: number) => string | string[]) => (log: string) =>
  log.split('\n').flatMap(change).join('\n');

export const hardWrapAt = (width: number) => mapLines((line) => line.match(new RegExp(`.{1,${width}}`, 'g')) ?? '');

export const wordWrapAt = (width: number, indent = '') =>
  mapLines((line) =>
    (line.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? []).map(
      (part, at) => (at ? indent : '') + part,
    ),
  );

const addColours = mapLines((line) =>
  line.replace(/[a-z]{4,}/g, (word) => `\x1b[1;31m${word.slice(0, 3)}\x1b[0m${word.slice(3)}`),
);
const toJson = mapLines((line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr' }).replaceAll('>', '\\u003e'));

/** The formats in which users may supply the same log. */
export const LOG_FORMATS: Record<string, (log: string) => string> = {
  'as it is': (log) => log,
  'with CRLF': mapLines((line) => `${line}\r`),
  coloured: addColours,
  'as JSON': toJson,
  'as JSON in JSON': (log) => toJson(toJson(log)),
  'coloured, as JSON': (log) => toJson(addColours(log)),
  'as one JSON string': (log) => JSON.stringify({ output: log }),
  'as logfmt': mapLines((line) => `time="2026-01-02T03:04:05Z" level=error msg=${JSON.stringify(line)}`),
  'cut at 80 columns': hardWrapAt(80),
  'cut at 57 columns': hardWrapAt(57),
  'cut at 100 columns, and trimmed': (log) => mapLines((line) => line.trimEnd())(hardWrapAt(100)(log)),
  'wrapped at 72 columns': wordWrapAt(72),
  'wrapped at 60 columns, and indented': wordWrapAt(60, '    '),
  'wrapped and quoted': (log) => mapLines((line) => `> ${line}`)(wordWrapAt(76)(log)),
  'as JSON, cut at 80 columns': (log) => hardWrapAt(80)(toJson(log)),
};

export function buildOrdinaryLines(count: number) {
  const kinds = [
    (n: number) =>
      `Jan 02 10:34:46 node-1 kubelet[812]: I0102 10:34:46.${n} 812 reconciler.go:${n % 400}] "Volume attached" pod="shop/web-${n}"`,
    (n: number) =>
      `time="2026-01-02T10:34:46Z" level=info msg="StartContainer for \\"${n.toString(16)}\\" returns successfully"`,
    (n: number) => `{"level":"info","caller":"mvcc/index.go:214","msg":"compact tree index","revision":${n}}`,
    (n: number) => `GET /healthz 200 ${n % 90}ms`,
  ];
  return Array.from({ length: count }, (_, n) => kinds[n % kinds.length](n));
}

/** Unlike a diff, this puts the whole list beside the test's name as soon as it fails. */
export function expectNone(what: string, found: readonly string[]) {
  if (found.length > 0) throw new Error([`${what}:`, ...found].join('\n     '));
}

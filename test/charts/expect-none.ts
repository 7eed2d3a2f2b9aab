/** Fails if there are problems. Unlike a diff, the error shows the whole list beside the test's name at once. */
export function expectNone(heading: string, problems: readonly string[]) {
  if (problems.length > 0) throw new Error([`${heading}:`, ...problems].join('\n     '));
}

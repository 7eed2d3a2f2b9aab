/** The real program ends with this. */
export class Fatal extends Error {}

/**
 * The real program goes on, but without doing what was asked, or the stand-in cannot tell what it would do. Either way
 * the test must fail.
 */
export class Unheeded extends Error {}

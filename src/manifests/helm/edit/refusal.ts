/** A template cannot be edited safely. The message completes the sentence "It is not edited, because …". */
export class EditRefusal extends Error {}

/**
 * Replaces each `{{name}}`. It does not quote, so use it only for values from the catalog or from a validated field.
 */
export function fillTemplate(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`The template has no value for ${name}.`);
    return value;
  });
}

/** Breaks a sentence into lines for a comment. */
export function wrapComment(text: string, width = 100): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
}

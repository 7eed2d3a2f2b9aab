import { visit } from 'yaml';
import { hasReferences, replaceReferences } from '../../model/secrets/reference.ts';
import { isYaml } from '../../plan/edits/edited-file.ts';
import { editDocuments, setScalarText } from '../folder/edit-scalars.ts';
import { readSecret } from './secret-files.ts';

/** Returns a file's text with each reference replaced by its secret. In YAML, a secret always stays a string. */
export function fillReferences(folder: string, path: string, text: string): string {
  if (!hasReferences(text)) return text;
  const fill = (part: string): string => replaceReferences(part, (source) => readSecret(folder, source));
  if (!isYaml(path)) return fill(text);
  return editDocuments(path, text, (document) =>
    visit(document, {
      Scalar(_, scalar) {
        if (typeof scalar.value === 'string' && hasReferences(scalar.value)) setScalarText(scalar, fill(scalar.value));
      },
    }),
  );
}

import { Box } from 'ink';
import { type ReactElement, useState } from 'react';
import type { TextPrompt } from '../../../questions/prompts.ts';
import { useKeys } from '../../screens/key-queue.ts';
import type { KeyPress } from '../../screens/keyboard.ts';
import { LineEditor } from '../../screens/line-editor.ts';
import { Paragraph } from '../../screens/text.tsx';
import { TextField } from '../../screens/text-field.tsx';
import { BACK, type Back, type Place } from '../screens.ts';
import { QuestionFrame } from './question-frame.tsx';

/** The text of a prompt, and what was wrong with it when it was last submitted. */
export interface Field {
  editor: LineEditor;
  error: string | undefined;
  /** Returns whether the key was one for the field. */
  edit(key: KeyPress): boolean;
  /** Returns the checked value, or shows why there is none. */
  submit(): string | undefined;
}

export function useField({ initial, check }: TextPrompt): Field {
  const [editor] = useState(() => new LineEditor(initial));
  const [error, setError] = useState<string>();
  return {
    editor,
    error,
    edit(key): boolean {
      const before = editor.text;
      const isHandled = editor.handleKey(key);
      if (editor.text !== before) setError(undefined);
      return isHandled;
    },
    submit(): string | undefined {
      const result = check(editor.text.trim());
      setError('fix' in result ? result.fix : undefined);
      return 'value' in result ? result.value : undefined;
    },
  };
}

interface Props {
  prompt: TextPrompt;
  place: Place;
  onDone(answer: string | Back): void;
}

export function TextScreen({ prompt, place, onDone }: Props): ReactElement {
  const { editor, error, edit, submit } = useField(prompt);
  const handleKey = (key: KeyPress): void => {
    const answer = key.name === 'return' ? submit() : key.name === 'escape' && place.back ? BACK : undefined;
    if (answer === undefined) edit(key);
    else onDone(answer);
  };
  useKeys(handleKey, { takesText: true });
  return (
    <QuestionFrame
      place={place}
      hints={['Enter accept', editor.isSelected && 'Type to replace', editor.text !== '' && '←→ edit']}
    >
      <Paragraph text={prompt.title} tone="heading" />
      <Box flexDirection="column" overflowY="hidden" marginBottom={1}>
        <Paragraph text={prompt.hint} tone="dim" />
      </Box>
      <TextField editor={editor} label="› " />
      <Box flexShrink={0} marginTop={1}>
        {error !== undefined && <Paragraph text={`✖ ${error}`} tone="error" hangingIndent={2} />}
      </Box>
    </QuestionFrame>
  );
}

import type { ReactElement } from 'react';
import type { Menu, TextPrompt } from '../../../questions/prompts.ts';
import type { Back, Place } from '../screens.ts';
import { MenuScreen } from './menu-screen.tsx';
import { TextScreen } from './text-screen.tsx';

interface Props {
  prompt: Menu | TextPrompt;
  place: Place;
  onDone(answer: string | Back): void;
}

export function PromptScreen({ prompt, ...props }: Props): ReactElement {
  return prompt.kind === 'menu' ? <MenuScreen menu={prompt} {...props} /> : <TextScreen prompt={prompt} {...props} />;
}

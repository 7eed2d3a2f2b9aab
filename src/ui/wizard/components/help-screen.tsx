import type { ReactElement } from 'react';
import { type Line, paragraphs } from '../../lines.ts';
import { PagesScreen } from '../../screens/pages-screen.tsx';
import { formatHelp } from '../screens.ts';

interface Props {
  question: Parameters<typeof formatHelp>[0];
  /** Lines that the screen behind has no room for. */
  more?: readonly Line[];
  onClose(): void;
}

export function HelpScreen({ question, more = [], onClose }: Props): ReactElement {
  const pages = [{ title: 'Help', lines: paragraphs(formatHelp(question), more) }];
  return (
    <PagesScreen
      heading="Help"
      pages={pages}
      listHints={() => ['? close help']}
      onKey={({ name, text }) => (text === '?' || name === 'escape' || name === 'return') && onClose()}
    />
  );
}

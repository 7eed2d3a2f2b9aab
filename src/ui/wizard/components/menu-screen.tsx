import { Box, Text } from 'ink';
import { type ReactElement, useState } from 'react';
import { type Choice, type Menu, splitAnswer } from '../../../questions/prompts.ts';
import { measureWidest } from '../../columns.ts';
import { type Line, sanitize, wrapLines, wrapToRows } from '../../lines.ts';
import { useKeys } from '../../screens/key-queue.ts';
import type { KeyPress } from '../../screens/keyboard.ts';
import { LineEditor } from '../../screens/line-editor.ts';
import { List, moveCursor } from '../../screens/list.tsx';
import { getStyle, Row } from '../../screens/text.tsx';
import { TextField } from '../../screens/text-field.tsx';
import { useSize } from '../../screens/use-size.ts';
import { BACK, type Back, describeChoice, type Place } from '../screens.ts';
import { HelpScreen } from './help-screen.tsx';
import { QuestionFrame } from './question-frame.tsx';

const MIN_CHOICES_TO_FILTER = 7;
const MAX_DETAIL_ROWS = 3;
/** The rows around a menu's explanation that must stay in view: the frame, the title and two choices. */
const ROWS_AROUND_ABOUT = 10;

/** Every word must match. Choices that match by their label come first. */
function filterChoices(choices: readonly Choice[], filter: string): Choice[] {
  const matches = (text: string): boolean =>
    filter
      .toLowerCase()
      .split(' ')
      .every((word) => text.toLowerCase().includes(word));
  const byLabel = choices.filter(({ label }) => matches(label));
  return [
    ...byLabel,
    ...choices.filter((choice) => !byLabel.includes(choice) && matches(`${choice.label} ${choice.hint}`)),
  ];
}

interface ChoiceRowProps {
  choice: Choice;
  labelWidth: number;
  isFocused: boolean;
  isTicked?: boolean;
}

function ChoiceRow({ choice, labelWidth, isFocused, isTicked }: ChoiceRowProps): ReactElement {
  const style = {
    ...getStyle(choice.unavailable ? 'dim' : isFocused ? 'accent' : undefined),
    bold: isFocused && !choice.unavailable,
  };
  return (
    <Box flexShrink={0} columnGap={1}>
      <Box flexShrink={0}>
        <Text
          {...getStyle('accent')}
        >{`${isFocused ? '›' : ' '}${isTicked === undefined ? '' : isTicked ? ' [x]' : ' [ ]'}`}</Text>
      </Box>
      <Box flexShrink={0} width={labelWidth}>
        <Text wrap="truncate-middle" {...style}>
          {sanitize(choice.label)}
        </Text>
      </Box>
      <Text wrap="truncate-end" {...style} bold={false}>
        {`${choice.unavailable ? '✖' : choice.isRecommended ? '★' : ' '} ${sanitize(describeChoice(choice))}`}
      </Text>
    </Box>
  );
}

/** Says what the focused row has no room for. `?` shows the rest if this is not enough either. */
function formatDetail(choice: Choice | undefined, isLabelCut: boolean, isHintCut: boolean, width: number): Line[] {
  if (choice === undefined) return [{ text: 'Nothing matches the filter.' }];
  const whole = [isLabelCut && choice.label, (isLabelCut || isHintCut) && describeChoice(choice)]
    .filter(Boolean)
    .join(': ');
  const lines: Line[] = choice.unavailable
    ? [{ text: `Not possible: ${choice.unavailable}`, tone: 'error' }]
    : [
        ...(whole === '' ? [] : [{ text: whole }]),
        ...(choice.caveats ?? []).map((caveat): Line => ({ text: `! ${caveat}`, tone: 'warning', hangingIndent: 2 })),
      ];
  const rows: Line[] = [];
  for (const line of lines) rows.push(...wrapToRows(line, width, MAX_DETAIL_ROWS - rows.length));
  return rows;
}

interface Props {
  menu: Menu;
  place: Place;
  onDone(answer: string | Back): void;
}

export function MenuScreen({ menu, place, onDone }: Props): ReactElement {
  const { width, height } = useSize();
  const [filter] = useState(() => new LineEditor(''));
  const [focused, setFocused] = useState<string | undefined>(menu.isMultiple ? undefined : menu.initial);
  const [ticked, setTicked] = useState(menu.isMultiple ? splitAnswer(menu.initial) : undefined);
  const [isHelpOpen, setHelpOpen] = useState(false);
  const canFilter = menu.choices.length >= MIN_CHOICES_TO_FILTER;
  const choices = filterChoices(menu.choices, filter.text);
  const cursor = Math.max(
    0,
    choices.findIndex(({ value }) => value === focused),
  );
  const choice = choices[cursor];
  const available = choice?.unavailable === undefined ? choice : undefined;

  const move = (key: KeyPress): boolean => {
    const name = (canFilter ? undefined : { j: 'down', k: 'up' }[key.text]) ?? key.name;
    const step = { up: -1, down: 1 }[name ?? ''];
    const target = step === undefined ? moveCursor(cursor, choices.length, key) : (cursor + step) % choices.length;
    if (target !== undefined) setFocused(choices.at(target)?.value);
    return target !== undefined;
  };
  const handleKey = (key: KeyPress): void => {
    if (key.text === '?') setHelpOpen(true);
    else if (key.name === 'return') {
      const answer = ticked?.join() ?? available?.value;
      if (answer !== undefined) onDone(answer);
    } else if (key.name === 'escape' && filter.text !== '') {
      setFocused(choice?.value ?? menu.initial);
      filter.clear();
    } else if (key.name === 'escape') {
      if (place.back !== undefined) onDone(BACK);
    } else if (key.text === ' ' && ticked !== undefined) {
      const values = menu.choices.map(({ value }) => value);
      setTicked(values.filter((value) => ticked.includes(value) !== (value === available?.value)));
    } else if (!move(key) && canFilter) {
      const before = filter.text;
      filter.handleKey(key);
      if (filter.text !== before) setFocused(filter.text === '' ? menu.initial : undefined);
    }
  };
  useKeys(handleKey, { isActive: !isHelpOpen });
  if (isHelpOpen) return <HelpScreen question={menu} onClose={() => setHelpOpen(false)} />;

  const labelWidth = Math.min(measureWidest(menu.choices.map(({ label }) => label)), Math.floor(width * 0.45));
  const hintWidth = width - labelWidth - (ticked === undefined ? 5 : 9);
  const [isLabelCut, isHintCut] = [
    measureWidest([choice?.label ?? '']) > labelWidth,
    measureWidest([choice ? describeChoice(choice) : '']) > hintWidth,
  ];
  const about = wrapLines(
    (menu.about ?? []).map((text) => ({ text, hangingIndent: /^\w+ {2,}/.exec(text)?.[0].length })),
    width,
    'screen',
  );
  const detail = formatDetail(choice, isLabelCut, isHintCut, width);
  const hints = [
    '↑↓ move',
    ...(ticked ? ['Space tick', 'Enter continue'] : ['Enter choose']),
    canFilter && filter.text === '' && 'Type to filter',
    '? help',
  ];
  return (
    <QuestionFrame place={place} hints={hints} escapeHint={filter.text === '' ? undefined : 'clear the filter'}>
      <Box flexShrink={0} flexWrap="wrap" columnGap={2}>
        <Text bold>{sanitize(menu.title)}</Text>
        {menu.choices.some(({ isRecommended }) => isRecommended) && <Text dimColor>★ recommended</Text>}
      </Box>
      <Box flexShrink={0} flexDirection="column" marginBottom={about.length > 0 ? 1 : 0}>
        {about.slice(0, Math.max(0, height - ROWS_AROUND_ABOUT)).map((line, row) => (
          <Row key={row} {...line} />
        ))}
      </Box>
      {filter.text !== '' && <TextField editor={filter} label="  Filter: " />}
      <List
        count={choices.length}
        cursor={cursor}
        renderItem={(index) => {
          const item = choices[index];
          return (
            item && (
              <ChoiceRow
                key={item.value}
                choice={item}
                labelWidth={labelWidth}
                isFocused={index === cursor}
                isTicked={ticked?.includes(item.value)}
              />
            )
          );
        }}
      />
      <Box flexShrink={0} flexDirection="column" marginTop={1}>
        {detail.map((line, row) => (
          <Row key={row} {...line} />
        ))}
      </Box>
    </QuestionFrame>
  );
}

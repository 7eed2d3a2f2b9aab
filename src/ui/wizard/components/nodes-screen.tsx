import { Box, Text } from 'ink';
import { type ReactElement, useEffect, useRef, useState } from 'react';
import type { Dialog, NodesPrompt, NodesView } from '../../../questions/nodes-view.ts';
import type { Line } from '../../lines.ts';
import { describeNodeCounts, formatViewProblems, isBlocking } from '../../reports/node.ts';
import { useKeys } from '../../screens/key-queue.ts';
import type { KeyPress } from '../../screens/keyboard.ts';
import { moveCursor } from '../../screens/list.tsx';
import { Paragraph } from '../../screens/text.tsx';
import { TextField } from '../../screens/text-field.tsx';
import { useSize } from '../../screens/use-size.ts';
import { BACK, type Back, type Place } from '../screens.ts';
import { HelpScreen } from './help-screen.tsx';
import { NodeProblems, NodeTable } from './node-table.tsx';
import { PromptScreen } from './prompt-screen.tsx';
import { QuestionFrame } from './question-frame.tsx';
import { useField } from './text-screen.tsx';

/** Hundreds of probes can end within a second, and each view is checked against every pitfall. */
const REFRESH_MS = 100;
/** With more nodes, a change is drawn first, and its problems follow with the next refresh. */
const MAX_NODES_CHECKED_AT_ONCE = 50;
const MIN_HEIGHT_FOR_HINT = 14;

/** Returns the nodes, which also change as their probes end, and a function that replaces them. */
function useNodes(prompt: NodesPrompt): [{ value: string; view: NodesView }, (value: string) => NodesView] {
  const [nodes, setNodes] = useState(() => ({ value: prompt.initial, view: prompt.buildView(prompt.initial) }));
  const timer = useRef<NodeJS.Timeout>(undefined);
  const refreshSoon = (): void => {
    timer.current ??= setTimeout(() => {
      timer.current = undefined;
      setNodes(({ value }) => ({ value, view: prompt.buildView(value) }));
    }, REFRESH_MS);
  };
  useEffect(() => {
    // A probe may have ended before this effect ran.
    if (nodes.view.rows.some(({ status }) => status?.state === 'probing')) refreshSoon();
    const unsubscribe = prompt.onChange(refreshSoon);
    return () => {
      unsubscribe();
      clearTimeout(timer.current);
    };
  }, [prompt]);
  const replace = (value: string): NodesView => {
    const isLarge = nodes.view.rows.length > MAX_NODES_CHECKED_AT_ONCE;
    const view = prompt.buildView(value, isLarge ? nodes.view : undefined);
    setNodes({ value, view });
    if (isLarge) refreshSoon();
    return view;
  };
  return [nodes, replace];
}

function listHints({ rows }: NodesView, isOnRow: boolean, text: string): string[] {
  if (isOnRow) return ['↑↓ move', 'Enter edit', 'Delete remove', 'Tab add or continue', '? help'];
  if (text.trim() !== '') return ['Enter add and probe'];
  const blocking = rows.filter(isBlocking);
  const hasUnknownKey = blocking.some(({ status }) => status?.state === 'unknown-key');
  const proceed = rows.every(({ node }) => node.host === undefined) ? 'continue without hosts' : 'continue';
  return [
    `Enter ${hasUnknownKey ? 'show host key' : blocking.length > 0 ? 'decide' : proceed}`,
    '↑ change a node',
    '? help',
  ];
}

interface Props {
  prompt: NodesPrompt;
  place: Place;
  onDraft(value: string): void;
  onDone(value: string | Back): void;
}

export function NodesScreen({ prompt, place, onDraft, onDone }: Props): ReactElement {
  const { height } = useSize();
  const [{ value, view }, replaceNodes] = useNodes(prompt);
  const field = useField(view.addHostsDialog.prompt);
  const [selected, setSelected] = useState(Number.POSITIVE_INFINITY);
  const [open, setOpen] = useState<{ dialog: Dialog; isObstacle: boolean; key: number } | 'help'>();
  const [isBlocked, setBlocked] = useState(false);
  const cursor = Math.min(selected, view.rows.length);
  const row = view.rows[cursor];

  /** Dialogs for obstacles open one after another. */
  const follow = (result: string | Dialog, isObstacle = false): void => {
    if (typeof result === 'string') onDraft(result);
    const obstacle = typeof result === 'string' ? replaceNodes(result).obstacle : undefined;
    const dialog =
      typeof result !== 'string' ? result : isObstacle && typeof obstacle === 'object' ? obstacle : undefined;
    setOpen(dialog && { dialog, isObstacle, key: typeof open === 'object' ? open.key + 1 : 0 });
    setBlocked(false);
  };
  const submit = (): void => {
    const hosts = field.submit();
    if (hosts === undefined) return;
    field.editor.clear();
    setSelected(Number.POSITIVE_INFINITY);
    if (hosts !== '') follow(view.addHostsDialog.answer(hosts));
    else if (view.obstacle === undefined) onDone(value);
    else if (typeof view.obstacle === 'string') setBlocked(true);
    else follow(view.obstacle, true);
  };
  const handleKey = (key: KeyPress): void => {
    const { name, text } = key;
    const isEditing = row === undefined && field.editor.text !== '';
    const target = moveCursor(cursor, view.rows.length + 1, key);
    if (name === 'escape') onDone(BACK);
    else if (text === '?' && !isEditing) setOpen('help');
    else if (name === 'tab') setSelected(Number.POSITIVE_INFINITY);
    else if (name === 'return' && row === undefined) submit();
    else if (name === 'return' && row !== undefined) follow(row.openDialog());
    // The key that is labelled "delete" on a Mac sends Backspace.
    else if ((name === 'delete' || name === 'backspace') && row !== undefined) {
      follow(row.remove());
      setSelected(Math.max(0, Math.min(cursor, view.rows.length - 2)));
    } else if ((isEditing || target === undefined) && field.edit(key)) setSelected(Number.POSITIVE_INFINITY);
    else if (target !== undefined) setSelected(target);
  };
  useKeys(handleKey, { isActive: open === undefined, takesText: true });

  if (open === 'help')
    return <HelpScreen question={prompt} more={formatViewProblems(view)} onClose={() => setOpen(undefined)} />;
  if (open !== undefined) {
    const onAnswer = (answer: string | Back): void =>
      answer === BACK ? setOpen(undefined) : follow(open.dialog.answer(answer), open.isObstacle);
    return (
      <PromptScreen key={open.key} prompt={open.dialog.prompt} place={{ ...place, back: 'back' }} onDone={onAnswer} />
    );
  }
  const obstacle = isBlocked && typeof view.obstacle === 'string' ? view.obstacle : undefined;
  const notice: Line | undefined = field.error
    ? { text: `✖ ${field.error}`, tone: 'error', hangingIndent: 2 }
    : obstacle
      ? { text: obstacle, tone: 'heading' }
      : undefined;
  return (
    <QuestionFrame place={place} hints={listHints(view, row !== undefined, field.editor.text)}>
      <Box flexShrink={0} flexWrap="wrap" columnGap={2}>
        <Text bold>{prompt.title}</Text>
        <Text>{describeNodeCounts(view)}</Text>
      </Box>
      {height >= MIN_HEIGHT_FOR_HINT && <Paragraph text={view.addHostsDialog.prompt.hint} tone="dim" />}
      <NodeTable view={view} cursor={cursor} />
      <TextField
        editor={field.editor}
        label={`${row === undefined ? '›' : ' '} + Add: `}
        isFocused={row === undefined}
      />
      <NodeProblems view={view} cursor={cursor} notice={notice} />
    </QuestionFrame>
  );
}

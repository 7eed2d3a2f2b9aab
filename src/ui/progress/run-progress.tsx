import { Box, Static, Text } from 'ink';
import type { ReactElement } from 'react';
import { measureWidest } from '../columns.ts';
import { type Line, sanitize, type Tone, wrapToRows } from '../lines.ts';
import { getStyle, Paragraph, Row } from '../screens/text.tsx';
import { useSize } from '../screens/use-size.ts';
import { formatDuration } from './duration.ts';
import type { NodeState, RunningStep, RunState } from './run-state.ts';

export const FRAME_MS = 200;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const BAR_WIDTH = 20;
const MAX_NAME_WIDTH = 20;
const [MAX_STATUS_ROWS, MAX_CAUSE_ROWS, MAX_TAIL_ROWS] = [2, 4, 5];
/** The blank line, the overall progress, and the line that counts the nodes that do not fit. */
const FIXED_ROWS = 3;

interface StatusRowProps {
  mark: string;
  tone?: Tone;
  name?: string;
  nameWidth: number;
  text: string;
  time?: string;
}

/** The text gives way when the row is too long, so that the time is always whole. */
function StatusRow({ mark, tone, name, nameWidth, text, time }: StatusRowProps): ReactElement {
  return (
    <Box columnGap={1}>
      <Box flexShrink={0}>
        <Text {...getStyle(tone)}>{mark}</Text>
      </Box>
      {name !== undefined && (
        <Box flexShrink={0} width={nameWidth} marginRight={1}>
          <Text wrap="truncate-middle">{sanitize(name)}</Text>
        </Box>
      )}
      <Text wrap="truncate-end" dimColor={time === undefined}>
        {sanitize(text)}
      </Text>
      <Box flexShrink={0}>
        <Text dimColor>{time}</Text>
      </Box>
    </Box>
  );
}

function describeRunning({ step, startedAt, limitMs }: RunningStep, now: number): Omit<StatusRowProps, 'nameWidth'> {
  const mark = SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length);
  const time = `(${formatDuration(now - startedAt)}, limit ${formatDuration(limitMs)})`;
  return { mark, tone: 'accent', text: step.title, time };
}

function describeNode(
  { running, failedStep, hasStepsLeft }: NodeState,
  now: number,
): Omit<StatusRowProps, 'nameWidth'> {
  if (running !== undefined) return describeRunning(running, now);
  if (failedStep !== undefined) return { mark: '✖', tone: 'error', text: `Failed: ${failedStep.title}` };
  return hasStepsLeft
    ? { mark: '·', text: 'Waits for its turn' }
    : { mark: '✔', tone: 'good', text: 'Its steps are done' };
}

function summarizeNodes(hidden: readonly NodeState[]): string {
  const counts = {
    running: hidden.filter(({ running }) => running).length,
    failed: hidden.filter(({ failedStep }) => failedStep).length,
    waiting: hidden.filter(({ running, failedStep, hasStepsLeft }) => hasStepsLeft && !running && !failedStep).length,
    done: hidden.filter(({ running, hasStepsLeft }) => !hasStepsLeft && !running).length,
  };
  const parts = Object.entries(counts).flatMap(([state, count]) => (count === 0 ? [] : `${count} ${state}`));
  return `  and ${hidden.length} more: ${parts.join(', ')}`;
}

/** Says why a step is waiting, or else shows the latest output. A wait that has stalled goes before any other. */
function listDetails({ running, tail }: RunState, width: number): Line[] {
  const steps = [...running.values()];
  const waiting = steps.find(({ cause }) => cause) ?? steps.find(({ waitingFor }) => waitingFor);
  const prefix = (node: string | null = null): string => (steps.length > 1 && node !== null ? `${node}: ` : '');
  const { step, waitingFor, cause } = waiting ?? {};
  const reasons = [
    ...(waitingFor
      ? wrapToRows({ text: `  ${prefix(step?.node)}Waiting: ${waitingFor}` }, width, MAX_STATUS_ROWS)
      : []),
    ...(cause
      ? wrapToRows({ text: `  ! ${cause.message}`, tone: 'warning', hangingIndent: 4 }, width, MAX_CAUSE_ROWS)
      : []),
  ];
  const output = tail.map(({ step, line }): Line => ({ text: `  │ ${prefix(step.node)}${line.trim()}`, tone: 'dim' }));
  return [...output.slice(-Math.max(1, MAX_TAIL_ROWS - reasons.length)), ...reasons];
}

function OverallProgress({ run, now }: { run: RunState; now: number }): ReactElement {
  const { number = 1, total = 1 } = run.position ?? {};
  const filled = Math.round((BAR_WIDTH * (number - 1)) / total);
  return (
    <Text wrap="truncate-end">
      <Text bold>{`Step ${number} of ${total}  `}</Text>
      <Text {...getStyle('accent')}>{'█'.repeat(filled)}</Text>
      <Text dimColor>{'░'.repeat(BAR_WIDTH - filled)}</Text>
      {`  ${formatDuration(now - run.startedAt)}`}
    </Text>
  );
}

function LiveArea({ run, now }: { run: RunState; now: number }): ReactElement {
  const { width, height } = useSize();
  const nodes = run.listNodes();
  const others = [...run.running.values()].filter(({ step }) => !nodes.some(({ name }) => name === step.node));
  const details = listDetails(run, width).slice(-Math.max(1, height - FIXED_ROWS - 2));
  const room = Math.max(1, height - FIXED_ROWS - others.length - Math.max(details.length, MAX_TAIL_ROWS));
  const rank = ({ failedStep, running }: NodeState): number => (failedStep ? 0 : running ? 1 : 2);
  const sorted = nodes.length > room ? nodes.toSorted((a, b) => rank(a) - rank(b)) : nodes;
  const [shown, hidden] = [sorted.slice(0, room), sorted.slice(room)];
  const nameWidth = Math.min(MAX_NAME_WIDTH, measureWidest(shown.map(({ name }) => name)));
  return (
    <Box flexDirection="column" marginTop={1}>
      <OverallProgress run={run} now={now} />
      {shown.map((node) => (
        <StatusRow key={node.name} name={node.name} nameWidth={nameWidth} {...describeNode(node, now)} />
      ))}
      {hidden.length > 0 && <Row text={summarizeNodes(hidden)} tone="dim" />}
      {others.map((item) => (
        <StatusRow key={item.step.id} nameWidth={0} {...describeRunning(item, now)} />
      ))}
      {details.map((line, row) => (
        <Row key={row} {...line} />
      ))}
    </Box>
  );
}

interface Props {
  run: RunState;
  now: number;
  /** The view is about to close, and only the finished steps stay on the screen. */
  isClosing?: boolean;
}

export function RunProgress({ run, now, isClosing }: Props): ReactElement {
  const { width } = useSize();
  return (
    <>
      <Static items={run.finished} style={{ width }}>
        {(line, index) => <Paragraph key={index} {...line} />}
      </Static>
      {!isClosing && <LiveArea run={run} now={now} />}
    </>
  );
}

import { type ReactElement, useEffect, useRef, useState } from 'react';
import { INITIAL_PROGRESS } from '../../../questions/progress.ts';
import { BLANK } from '../../lines.ts';
import type { WizardResult, WizardScript } from '../script.ts';
import { Frame, useViewport } from './frame.tsx';
import { refreshNodesState } from './nodes-state.ts';
import { createWizardState, handleKey, type WizardState } from './state.ts';
import { useKeys } from './use-keys.ts';
import { renderScreen } from './view.ts';

interface Props {
  /** Resolves when the workstation's facts have been detected. */
  script: Promise<WizardScript>;
  /** The result is `undefined` after Ctrl-C. */
  onDone(result: WizardResult | undefined): void;
  onError(error: unknown): void;
}

const TAGLINE = 'a Kubernetes cluster that works on this host, security left on';
const DETECTING = { lines: [BLANK, { text: 'Inspecting this machine…' }], keys: 'Ctrl-C quit' };

export function Wizard({ script: pending, onDone, onError }: Props): ReactElement {
  const viewport = useViewport();
  // The state is kept in a ref, because several keys can arrive between two renders.
  const current = useRef<{ script: WizardScript; state: WizardState }>(undefined);
  const [shown, setShown] = useState(current.current);

  const show = (script: WizardScript, state: WizardState): void => {
    current.current = { script, state };
    setShown(current.current);
    if (state.is === 'done') onDone({ spec: state.spec, ending: state.ending, answers: state.progress.answers });
  };

  useEffect(() => {
    pending.then((script) => show(script, createWizardState(INITIAL_PROGRESS, script))).catch(onError);
  }, [pending]);

  const nodesPrompt = shown?.state.is === 'nodes' ? shown.state.nodes.prompt : undefined;
  useEffect(() => {
    const refresh = (): void => {
      if (current.current?.state.is !== 'nodes') return;
      const { script, state } = current.current;
      try {
        show(script, { ...state, nodes: refreshNodesState(state.nodes) });
      } catch (error) {
        onError(error);
      }
    };
    // A probe may have finished before this effect ran.
    refresh();
    return nodesPrompt?.onChange(refresh);
  }, [nodesPrompt]);

  useKeys((input, key) => {
    if ((key.ctrl && input === 'c') || input === '\x03') return onDone(undefined);
    if (current.current === undefined) return;
    const { script, state } = current.current;
    try {
      show(script, handleKey(state, input, key, { script, viewport }));
    } catch (error) {
      onError(error);
    }
  });

  const view = shown === undefined ? DETECTING : renderScreen(shown.state, { script: shown.script, viewport });
  return <Frame top={TAGLINE} {...view} viewport={viewport} />;
}

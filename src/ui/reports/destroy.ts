import type { Finding } from '../../model/finding.ts';
import { hasErrors } from '../../model/finding.ts';
import type { OperationContext } from '../../operations/context.ts';
import type { DestroyEvent, DestroyOptions, DestroyResult } from '../../operations/destroy.ts';
import type { Destruction } from '../../operations/providers/provider.ts';
import { mergeStepsAcrossNodes } from '../../plan/stages/merge-steps.ts';
import type { Line } from '../lines.ts';
import { BLANK, paragraphs } from '../lines.ts';
import { print } from '../print.ts';
import { withProgress } from '../progress/progress.ts';
import type { Report, Terminal } from '../terminal.ts';
import { formatFindings } from './finding.ts';
import { formatSteps } from './plan.ts';
import { formatRemovalPlan } from './removal.ts';
import { formatLosses, reportSteps, UNCHANGED } from './steps.ts';

function formatDestruction(name: string, { scope, steps, findings }: Destruction): Line[] {
  if (scope.kind === 'cluster')
    return paragraphs(
      [{ text: 'Steps', tone: 'heading' }, ...formatSteps(mergeStepsAcrossNodes(steps), 'titles')],
      formatLosses(name, scope.loses),
    );
  return paragraphs(formatRemovalPlan(scope.plan), formatFindings(findings), [
    { text: `The cluster ${scope.context} and everything else in it will be kept.` },
  ]);
}

/** Returns the context that draws the events of `destroy` on this terminal. */
export function watchDestroy(terminal: Terminal, options: DestroyOptions): OperationContext<DestroyEvent> {
  const progress = withProgress(terminal, options);
  return {
    ...progress,
    emit: (event) =>
      event.type === 'destroy-planned'
        ? print(terminal.stream, [...formatDestruction(event.name, event.destruction), BLANK])
        : progress.emit(event),
  };
}

export function reportDestroy(result: DestroyResult): Report {
  if (result.end === 'refused') return reportSteps(result, UNCHANGED);
  if (result.end === 'declined')
    return reportSteps(result, [{ text: "That is not the cluster's name." }, ...UNCHANGED]);
  const { name, findings, destruction } = result;
  const { scope } = destruction;
  if (result.end === 'nothing-to-remove') {
    const text =
      scope.kind === 'cluster'
        ? `This folder has not set up a cluster named ${name}, so there is nothing to destroy.`
        : `This folder has installed nothing in ${scope.context} that it could remove.`;
    return reportSteps(result, paragraphs(formatFindings(findings), [{ text }]));
  }
  const isNewWarning = ({ message, severity }: Finding): boolean =>
    severity === 'warning' && !destruction.findings.some((shown) => shown.message === message);
  const text =
    scope.kind === 'cluster'
      ? `Destroyed ${name}. The folder was kept, so apply can set up the cluster again.`
      : `Removed what this folder installed from ${scope.context}${findings.length > 0 ? ', except for what is listed above' : ''}. The folder was kept.`;
  const done: Line[] = hasErrors(findings) ? [] : [{ text, tone: 'good' }];
  return reportSteps(result, [BLANK, ...paragraphs(formatFindings(findings.filter(isNewWarning)), done)]);
}

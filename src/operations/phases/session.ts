import type { OperationContext, Session } from '../context.ts';
import { createWorkstation } from '../workstation.ts';

/** Runs `work` with a workstation, and closes its connections afterwards. */
export function withSession<Event, Result>(
  context: OperationContext<Event>,
  work: (session: Session<Event>) => Promise<Result>,
): Promise<Result> {
  const workstation = context.workstation ?? createWorkstation();
  return work({ ...context, workstation }).finally(() => workstation.close());
}

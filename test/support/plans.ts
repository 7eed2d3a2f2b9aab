import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import type { Facts } from '../../src/model/facts.ts';
import type { Finding } from '../../src/model/finding.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { Spec } from '../../src/model/spec.ts';
import type { PlanInput } from '../../src/plan/input.ts';
import { plan } from '../../src/plan/plan.ts';
import { formatStepCommands } from '../../src/plan/render/describe.ts';
import { listSpecNodes, setWorkerCount } from '../../src/spec/layers.ts';

export const FIRST = 'nodes/control-plane-1';

export type Answers = Spec & { workers?: number };

/** Every node has these facts; without them, nothing is known. */
export function inputFor({ workers, ...answers }: Answers, facts?: Facts, more: Partial<PlanInput> = {}): PlanInput {
  const spec = workers === undefined ? answers : setWorkerCount(answers, workers);
  return {
    spec,
    facts: new Map(facts && listSpecNodes(spec).map(({ name }) => [name, facts])),
    workstation: facts,
    ...more,
  };
}

export function findingsFor(answers: Answers, facts?: Facts, more?: Partial<PlanInput>) {
  return plan(inputFor(answers, facts, more)).findings;
}

export function findingFor(
  id: string,
  answers: Answers,
  facts?: Facts,
  more?: Partial<PlanInput>,
): Finding | undefined {
  return findingsFor(answers, facts, more).find((finding) => finding.id === id);
}

/** As Kubernetes reads them. */
export function documentsIn(text: string) {
  return parseAllDocuments(text, { version: '1.1' }).map((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
}

/** A plan that must have no error, and ways to read it. */
export function planned(answers: Answers, facts?: Facts, more?: Partial<PlanInput>) {
  const result = plan(inputFor(answers, facts, more));
  expect(result.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  const { files, steps, findings } = result as Plan;
  const paths = files.map(({ path }) => path);
  const text = (path: string) => {
    expect(paths).toContain(path);
    return files.find((file) => file.path === path)?.text ?? '';
  };
  return {
    ...(result as Plan),
    paths,
    text,
    yaml: (path: string, kind?: string) =>
      documentsIn(text(path)).find((document) => kind === undefined || document.kind === kind),
    finding: (id: string) => findings.find((finding) => finding.id === id),
    commands: steps.flatMap(formatStepCommands),
  };
}

export function flannelPodOf(result: ReturnType<typeof planned>) {
  return result.yaml('manifests/20-flannel.yaml', 'DaemonSet').spec.template.spec;
}

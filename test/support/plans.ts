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

/** Gives every node and the workstation these facts. Without `facts`, nothing is known about any host. */
export function inputFor(
  { workers, ...settings }: Answers,
  facts?: Facts,
  overrides: Partial<PlanInput> = {},
): PlanInput {
  const spec = workers === undefined ? settings : setWorkerCount(settings, workers);
  return {
    spec,
    facts: new Map(facts && listSpecNodes(spec).map(({ name }) => [name, facts])),
    workstation: facts,
    ...overrides,
  };
}

export function findingsFor(settings: Answers, facts?: Facts, overrides?: Partial<PlanInput>) {
  return plan(inputFor(settings, facts, overrides)).findings;
}

export function findingFor(
  id: string,
  settings: Answers,
  facts?: Facts,
  overrides?: Partial<PlanInput>,
): Finding | undefined {
  return findingsFor(settings, facts, overrides).find((finding) => finding.id === id);
}

/** Parses the documents as YAML 1.1, as Kubernetes does. */
export function documentsIn(text: string) {
  return parseAllDocuments(text, { version: '1.1' }).map((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
}

/** Builds a plan, asserts that it has no error, and returns it with helpers that read its files and findings. */
export function planned(settings: Answers, facts?: Facts, overrides?: Partial<PlanInput>) {
  const result = plan(inputFor(settings, facts, overrides));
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

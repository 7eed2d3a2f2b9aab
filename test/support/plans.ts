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

export const FIRST_NODE_DIR = 'nodes/control-plane-1';

export type TestSpec = Spec & { workers?: number };

/** Gives every node and the workstation these facts. Without `facts`, nothing is known about any host. */
export function buildTestInput(
  { workers, ...settings }: TestSpec,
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

export function listPlanFindings(settings: TestSpec, facts?: Facts, overrides?: Partial<PlanInput>) {
  return plan(buildTestInput(settings, facts, overrides)).findings;
}

export function getPlanFinding(
  id: string,
  settings: TestSpec,
  facts?: Facts,
  overrides?: Partial<PlanInput>,
): Finding | undefined {
  return listPlanFindings(settings, facts, overrides).find((finding) => finding.id === id);
}

/** Parses the documents as YAML 1.1, as Kubernetes does. */
export function parseYamlDocuments(text: string) {
  return parseAllDocuments(text, { version: '1.1' }).map((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
}

/** Builds a plan, asserts that it has no error, and returns it with helpers that read its files and findings. */
export function buildValidPlan(settings: TestSpec, facts?: Facts, overrides?: Partial<PlanInput>) {
  const result = plan(buildTestInput(settings, facts, overrides));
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
      parseYamlDocuments(text(path)).find((document) => kind === undefined || document.kind === kind),
    finding: (id: string) => findings.find((finding) => finding.id === id),
    commands: steps.flatMap(formatStepCommands),
  };
}

export function getFlannelPodSpec(result: ReturnType<typeof buildValidPlan>) {
  return result.yaml('manifests/20-flannel.yaml', 'DaemonSet').spec.template.spec;
}

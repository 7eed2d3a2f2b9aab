import type { Cluster } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { ChartValues, KeyPath } from '../model/spec.ts';
import { formatKeyPath } from '../spec/yaml-source.ts';
import type { PlanInput } from './input.ts';

const FIX = "Create it or remove the entry. Paths are relative to the spec's folder.";

/** Reports the manifests, charts, values files and files for the nodes that the spec names and that do not exist. */
export function reportMissingFiles({ manifests, charts, addons, files }: Cluster, input: PlanInput): Finding[] {
  const { applying, source, userFiles } = input;
  const report = (id: string, at: KeyPath, message: string, fix = FIX): Finding => ({
    id,
    severity: applying ? 'error' : 'warning',
    message,
    fix,
    ...source?.place(at),
  });
  const checkValues = (values: ChartValues | undefined, at: KeyPath): Finding[] =>
    typeof values === 'string' && userFiles?.values.get(values) === null
      ? [report('chart-missing', at, `${formatKeyPath(at)} names ${values}, which does not exist.`)]
      : [];
  const chartFix = "Paths are relative to the spec's folder. For a chart in a repository, add repository with its URL.";
  return [
    ...manifests.flatMap(({ path, form }, index) =>
      form === 'missing'
        ? report('manifest-missing', ['manifests', index], `manifests lists ${path}, which does not exist.`)
        : [],
    ),
    ...files.flatMap(({ from }, index) =>
      userFiles?.nodeFiles.get(from) === null
        ? report('file-missing', ['files', index, 'from'], `files lists ${from}, which does not exist.`)
        : [],
    ),
    ...addons.flatMap(({ name, settings }) => checkValues(settings.values, ['addons', name, 'values'])),
    ...charts.flatMap(({ chart, digest, values }, index) => [
      ...(digest === null
        ? [report('chart-missing', ['charts', index, 'chart'], `There is no chart at ${chart}.`, chartFix)]
        : []),
      ...checkValues(values, ['charts', index, 'values']),
    ]),
  ];
}

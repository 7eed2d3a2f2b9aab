import type { Access } from '../../addons/addon.ts';
import { makeHelmCommand } from '../../addons/install/helm.ts';
import { groupedBy } from '../../manifests/pod-security/audit.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Action, run, type Step } from '../../model/step.ts';
import { pluralize } from '../../util/text.ts';
import type { ClusterApi } from './cluster-api.ts';
import type { LabelEntry } from './inventory.ts';
import { formatLabelCommands } from './namespace-labels.ts';
import { isNamespace, type Resource, toRef } from './objects.ts';
import type { Batch } from './removal.ts';

/** Turns a removal plan into steps. `kubectl delete` ends only when its objects are gone, so they need no result. */
export class RemovalSteps {
  constructor(
    private readonly api: ClusterApi,
    private readonly access: Access,
    private readonly hasHelm: boolean,
    private readonly cluster: Cluster,
  ) {}

  private makeStep(id: string, title: string, actions: Action[]): Step {
    const advice = 'An object that does not go away has a finalizer whose controller is not running.';
    return { id: `remove ${id}`, title, phase: 'apps', node: this.access.node, holds: [], actions, advice };
  }

  private deleteAll(objects: readonly Resource[]): Action[] {
    return [...groupedBy(objects, ({ metadata }) => metadata.namespace ?? '')].map(([namespace, some]) => {
      const names = some.map((object) => this.api.formatArgument(toRef(object)));
      const where = namespace === '' ? [] : ['--namespace', namespace];
      return run(...this.access.kubectl, 'delete', '--ignore-not-found', ...where, ...names);
    });
  }

  ofBatch({ source, objects, release, isWholeRelease }: Batch): Step {
    // A custom resource may have a finalizer, so it goes while its controller still runs.
    const isCustom = (object: Resource): boolean => /\..*(?<!\.k8s\.io)$/.test(toRef(object).group);
    const deletions = [
      ...this.deleteAll(objects.filter(isCustom)),
      ...this.deleteAll(objects.filter((one) => !isCustom(one))),
    ];
    if (release === undefined)
      return this.makeStep(
        source,
        `Remove ${pluralize(objects.length, 'object')} of ${source.replace(/^own /, '')}`,
        deletions,
      );
    const { name, namespace, records } = release.live;
    // helm runs the chart's hooks for deletion. It neither waits nor removes what hooks have left, so kubectl follows.
    const command = makeHelmCommand(this.cluster, [...this.access.helm, 'uninstall', name, '--namespace', namespace]);
    const uninstall: Action[] = this.hasHelm && isWholeRelease ? [{ kind: 'run', command }] : [];
    return this.makeStep(`release ${name}`, `Uninstall the release ${name}`, [
      ...uninstall,
      ...deletions,
      ...this.deleteAll(records),
    ]);
  }

  ofHolders(holders: readonly Resource[]): Step[] {
    const namespaces = holders.filter((holder) => isNamespace(toRef(holder)));
    const definitions = holders.filter((holder) => !namespaces.includes(holder));
    const remove = (id: string, noun: string, some: readonly Resource[]): Step[] =>
      some.length === 0 ? [] : [this.makeStep(id, `Remove ${pluralize(some.length, noun)}`, this.deleteAll(some))];
    return [
      ...remove('definitions', 'resource definition', definitions),
      ...remove('namespaces', 'namespace', namespaces),
    ];
  }

  ofLabels(labels: readonly LabelEntry[]): Step[] {
    const commands = formatLabelCommands(labels.map((label) => ({ ...label, value: label.previous })));
    const actions = commands.map((args) => run(...this.access.kubectl, ...args));
    return labels.length === 0 ? [] : [this.makeStep('labels', "Put the namespaces' labels back", actions)];
  }
}

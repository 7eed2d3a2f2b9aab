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

/**
 * Turns a removal plan into steps. `kubectl delete` waits until its objects are gone, so the steps need no `result`.
 */
export class RemovalSteps {
  constructor(
    private readonly api: ClusterApi,
    private readonly access: Access,
    private readonly hasHelm: boolean,
    private readonly cluster: Cluster,
  ) {}

  private makeStep(id: string, title: string, actions: Action[]): Step {
    const advice = 'If an object is stuck in deletion, it has a finalizer whose controller is not running.';
    return { id: `remove ${id}`, title, phase: 'apps', node: this.access.node, holds: [], actions, advice };
  }

  private buildDeletions(objects: readonly Resource[]): Action[] {
    return [...groupedBy(objects, ({ metadata }) => metadata.namespace ?? '')].map(([namespace, group]) => {
      const names = group.map((object) => this.api.formatArgument(toRef(object)));
      const namespaceArgs = namespace === '' ? [] : ['--namespace', namespace];
      return run(...this.access.kubectl, 'delete', '--ignore-not-found', ...namespaceArgs, ...names);
    });
  }

  ofBatch({ source, objects, release, isWholeRelease }: Batch): Step {
    // A custom resource may have a finalizer, so it is deleted while its controller still runs.
    const isCustom = (object: Resource): boolean => /\..*(?<!\.k8s\.io)$/.test(toRef(object).group);
    const deletions = [
      ...this.buildDeletions(objects.filter(isCustom)),
      ...this.buildDeletions(objects.filter((object) => !isCustom(object))),
    ];
    if (release === undefined)
      return this.makeStep(
        source,
        `Remove ${pluralize(objects.length, 'object')} of ${source.replace(/^own /, '')}`,
        deletions,
      );
    const { name, namespace, records } = release.live;
    // helm runs the chart's delete hooks. It neither waits nor removes what hooks leave behind, so kubectl runs after
    // it.
    const command = makeHelmCommand(this.cluster, [...this.access.helm, 'uninstall', name, '--namespace', namespace]);
    const uninstall: Action[] = this.hasHelm && isWholeRelease ? [{ kind: 'run', command }] : [];
    return this.makeStep(`release ${name}`, `Uninstall the release ${name}`, [
      ...uninstall,
      ...deletions,
      ...this.buildDeletions(records),
    ]);
  }

  ofHolders(namespacesAndCrds: readonly Resource[]): Step[] {
    const namespaces = namespacesAndCrds.filter((namespaceOrCrd) => isNamespace(toRef(namespaceOrCrd)));
    const crds = namespacesAndCrds.filter((namespaceOrCrd) => !namespaces.includes(namespaceOrCrd));
    const remove = (id: string, noun: string, group: readonly Resource[]): Step[] =>
      group.length === 0
        ? []
        : [this.makeStep(id, `Remove ${pluralize(group.length, noun)}`, this.buildDeletions(group))];
    return [...remove('definitions', 'CRD', crds), ...remove('namespaces', 'namespace', namespaces)];
  }

  ofLabels(labels: readonly LabelEntry[]): Step[] {
    const commands = formatLabelCommands(labels.map((label) => ({ ...label, value: label.previous })));
    const actions = commands.map((args) => run(...this.access.kubectl, ...args));
    return labels.length === 0 ? [] : [this.makeStep('labels', "Restore the namespaces' labels", actions)];
  }
}

import type { AddonContext, ClusterAccess } from '../../addons/addon.ts';
import { findInstaller } from '../../addons/addons.ts';
import { makeHelmCommand } from '../../addons/install/helm.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Action, run, type Step } from '../../model/step.ts';
import { groupBy } from '../../util/group-by.ts';
import { pluralize } from '../../util/text.ts';
import type { ClusterApi } from './cluster-api.ts';
import type { LabelEntry } from './inventory.ts';
import { buildLabelCommands } from './namespace-labels.ts';
import { isNamespace, type ResourceObject, toObjectRef } from './objects.ts';
import type { RemovalBatch } from './removal-plan.ts';

/**
 * Turns a removal plan into steps. `kubectl delete` waits until its objects are gone, so the steps need no `result`.
 */
export class RemovalStepBuilder {
  private readonly access: ClusterAccess;

  constructor(
    private readonly api: ClusterApi,
    private readonly context: AddonContext,
    private readonly hasHelm: boolean,
    private readonly cluster: Cluster,
  ) {
    this.access = context.access;
  }

  private makeStep(id: string, title: string, actions: Action[]): Step {
    const advice = 'If an object is stuck in deletion, it has a finalizer whose controller is not running.';
    return { id: `remove ${id}`, title, phase: 'apps', node: this.access.node, conditions: [], actions, advice };
  }

  private buildDeletions(objects: readonly ResourceObject[]): Action[] {
    return [...groupBy(objects, ({ metadata }) => metadata.namespace ?? '')].map(([namespace, group]) => {
      const names = group.map((object) => this.api.formatArgument(toObjectRef(object)));
      const namespaceArgs = namespace === '' ? [] : ['--namespace', namespace];
      return run(...this.access.kubectl, 'delete', '--ignore-not-found', ...namespaceArgs, ...names);
    });
  }

  buildBatchSteps(batch: RemovalBatch): Step[] {
    const { release, volumesToDelete = [] } = batch;
    const preparations = release && findInstaller(release.live)?.prepareRemoval?.(this.cluster, this.context);
    const names = volumesToDelete.map((volume) => this.api.formatArgument(toObjectRef(volume)));
    const wait: Step = {
      ...this.makeStep(
        `volumes of ${release?.live.name}`,
        `Wait until ${pluralize(names.length, 'volume')} of ${release?.live.name} are deleted`,
        [],
      ),
      result: [{ kind: 'silent', command: { argv: [...this.access.kubectl, 'get', '--ignore-not-found', ...names] } }],
      waitsForResult: true,
    };
    return [...(names.length > 0 ? [wait] : []), ...(preparations ?? []), this.buildDeletionStep(batch)];
  }

  private buildDeletionStep({ source, objects, release, isWholeRelease }: RemovalBatch): Step {
    // A custom resource may have a finalizer, so it is deleted while its controller still runs.
    const isCustom = (object: ResourceObject): boolean => /\..*(?<!\.k8s\.io)$/.test(toObjectRef(object).group);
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

  buildNamespaceAndCrdSteps(namespacesAndCrds: readonly ResourceObject[]): Step[] {
    const namespaces = namespacesAndCrds.filter((namespaceOrCrd) => isNamespace(toObjectRef(namespaceOrCrd)));
    const crds = namespacesAndCrds.filter((namespaceOrCrd) => !namespaces.includes(namespaceOrCrd));
    const remove = (id: string, noun: string, group: readonly ResourceObject[]): Step[] =>
      group.length === 0
        ? []
        : [this.makeStep(id, `Remove ${pluralize(group.length, noun)}`, this.buildDeletions(group))];
    return [...remove('definitions', 'CRD', crds), ...remove('namespaces', 'namespace', namespaces)];
  }

  buildLabelSteps(labels: readonly LabelEntry[]): Step[] {
    const commands = buildLabelCommands(labels.map((label) => ({ ...label, value: label.previous })));
    const actions = commands.map((args) => run(...this.access.kubectl, ...args));
    return labels.length === 0 ? [] : [this.makeStep('labels', "Restore the namespaces' labels", actions)];
  }
}

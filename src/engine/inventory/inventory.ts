import * as z from 'zod/mini';
import { getValueAt } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import { parseStored } from '../state/stored-json.ts';
import type { ClusterApi } from './cluster-api.ts';

const DATA_KEY = 'inventory.json';
/** The API server's size limit for a ConfigMap. */
const MAX_BYTES = 1024 * 1024;

const objectSchema = z.object({
  group: z.string(),
  kind: z.string(),
  namespace: z.optional(z.string()),
  name: z.string(),
  /** Distinguishes the object from a later one of the same name. Absent until the object has been created. */
  uid: z.optional(z.string()),
  /** The id of the step that applies the object. */
  source: z.string(),
  /**
   * If absent, the folder may change and remove the object. `built-in`: the distribution created it, so it is changed
   * but never removed. `unclaimed`: the folder has applied it but may not have created it, so it is left as it is.
   */
  state: z.optional(z.enum(['built-in', 'unclaimed'])),
});

const releaseSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  /** Helm keeps this time across upgrades, so it serves as the release's UID. */
  firstDeployed: z.optional(z.string()),
  source: z.string(),
  /** The digest of the chart and the values that were last installed. */
  digest: z.optional(z.string()),
  state: z.optional(z.literal('unclaimed')),
});

/** A label or annotation that the folder wrote on a namespace that already existed. */
const labelSchema = z.object({
  namespace: z.string(),
  uid: z.string(),
  field: z.enum(['labels', 'annotations']),
  key: z.string(),
  value: z.string(),
  /** The key's value before the folder first wrote it. */
  previous: z.optional(z.string()),
  /**
   * For an `enforce` label without `previous`: the API server's default Pod Security level, which the label overrides.
   */
  serverDefault: z.optional(z.string()),
  source: z.string(),
});

const inventorySchema = z.object({
  formatVersion: z.literal(1),
  objects: z.array(objectSchema),
  releases: z.array(releaseSchema),
  labels: z.array(labelSchema),
});

export type ObjectEntry = z.infer<typeof objectSchema>;
export type ReleaseEntry = z.infer<typeof releaseSchema>;
export type LabelEntry = z.infer<typeof labelSchema>;

/** What a folder has installed in a cluster. The objects of a release are not listed, since Helm records them. */
export type Inventory = Omit<z.infer<typeof inventorySchema>, 'formatVersion'>;

export const EMPTY_INVENTORY: Inventory = { objects: [], releases: [], labels: [] };

export function isInventoryEmpty({ objects, releases, labels }: Inventory): boolean {
  return objects.length + releases.length + labels.length === 0;
}

/** Whether some entries were written before their step ran, and the step's result was never recorded. */
export function hasPendingEntries({ objects, releases }: Inventory): boolean {
  return objects.some(({ uid }) => uid === undefined) || releases.some(({ firstDeployed }) => !firstDeployed);
}

/** The namespace and name of the inventory's ConfigMap. */
export interface InventoryLocation {
  namespace: string;
  name: string;
}

/** Reads and writes the ConfigMap. A write fails if another run has written since this one read. */
export class InventoryStore {
  private stored: { text: string; resourceVersion: string | undefined } | undefined;

  constructor(readonly location: InventoryLocation) {}

  private get targetArgs(): string[] {
    return [`configmaps/${this.location.name}`, `--namespace=${this.location.namespace}`, '--ignore-not-found'];
  }

  async read(api: ClusterApi): Promise<Inventory | undefined> {
    const [configMap] = await api.get(...this.targetArgs);
    const text = String(getValueAt(configMap, 'data', DATA_KEY));
    this.stored = configMap && { text, resourceVersion: configMap.metadata.resourceVersion };
    const description = `the ConfigMap ${this.location.namespace}/${this.location.name}`;
    const alternativeFix =
      'delete the ConfigMap. apply then lists the objects that it no longer recognizes as installed by this folder.';
    return configMap && parseStored(inventorySchema, text, 'inventory', description, alternativeFix);
  }

  async write(api: ClusterApi, inventory: Inventory): Promise<void> {
    const text = JSON.stringify(inventorySchema.parse({ formatVersion: 1, ...inventory }));
    if (text === this.stored?.text) return;
    if (Buffer.byteLength(text) > MAX_BYTES)
      throw new StepError(
        `The inventory of ${inventory.objects.length} objects exceeds the 1 MiB limit of a ConfigMap. Split the manifests over several folders with distro: existing.`,
      );
    const labels = { 'app.kubernetes.io/managed-by': 'kubeusher' };
    const metadata = { ...this.location, labels, resourceVersion: this.stored?.resourceVersion };
    const configMap = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [DATA_KEY]: text } });
    const args = [this.stored ? 'replace' : 'create', '-f', '-', '--output', 'jsonpath={.metadata.resourceVersion}'];
    const resourceVersion = await api.call(args, configMap).catch((error: unknown) => {
      if (error instanceof StepError && /\((Conflict|AlreadyExists)\)/.test(error.message))
        throw new StepError('Another run of this folder has changed the cluster since this run read it.');
      throw error;
    });
    this.stored = { text, resourceVersion };
  }

  async remove(api: ClusterApi): Promise<void> {
    await api.call(['delete', ...this.targetArgs]);
    this.stored = undefined;
  }
}

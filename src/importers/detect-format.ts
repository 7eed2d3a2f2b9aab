import { resolve } from 'node:path';
import k3s from '../catalog/keys/k3s.json';
import rke2 from '../catalog/keys/rke2.json';
import type { RancherProduct } from '../distros/rancher/paths.ts';
import { InputError } from '../model/errors.ts';
import type { DistroId } from '../model/spec.ts';
import { joinWords } from '../util/text.ts';
import type { ConfigEntry } from './common/entry.ts';
import type { ImportSource } from './common/job.ts';

export type ConfigFormat = 'kind' | 'rke' | RancherProduct;

export const KIND_V1ALPHA3 = 'kind.sigs.k8s.io/v1alpha3';
const KIND_VERSIONS = [KIND_V1ALPHA3, 'kind.x-k8s.io/v1alpha4'];
const PRODUCTS: readonly RancherProduct[] = ['k3s', 'rke2'];
const KEYS = { k3s, rke2 };

export function createNotImportableError(file: string, message: string): InputError {
  const fix = 'Pass a kind config, an RKE cluster.yml, or the config.yaml of k3s or RKE2.';
  return new InputError('not-importable', message, fix, { file });
}

function pickIfUnique(products: readonly RancherProduct[]): RancherProduct | undefined {
  return products.length === 1 ? products[0] : undefined;
}

function detectProduct(keys: readonly string[], { file, text }: ImportSource): RancherProduct {
  const listProductsWithKey = (key: string): RancherProduct[] =>
    PRODUCTS.filter((product) => Object.hasOwn(KEYS[product], key));
  const findProductInName = (part: string): RancherProduct | undefined =>
    pickIfUnique(
      PRODUCTS.filter((product) =>
        part
          .toLowerCase()
          .split(/[^a-z0-9]/)
          .includes(product),
      ),
    );
  const product =
    pickIfUnique([...new Set(keys.flatMap((key) => pickIfUnique(listProductsWithKey(key)) ?? []))]) ??
    resolve(file).split(/[\\/]/).map(findProductInName).findLast(Boolean) ??
    pickIfUnique(PRODUCTS.filter((candidate) => text.includes(`/rancher/${candidate}/`)));
  if (product !== undefined) return product;
  const message = 'This could be the config of k3s or of RKE2.';
  throw new InputError('ambiguous-distro', message, 'Add --distro k3s or --distro rke2.', { file });
}

function detectFormat(root: ConfigEntry, source: ImportSource, requestedDistro: DistroId | undefined): ConfigFormat {
  const { file } = source;
  const apiVersion = root.at('apiVersion').text ?? '';
  if (root.at('kind').text === 'Cluster' && KIND_VERSIONS.includes(apiVersion)) return 'kind';
  if (apiVersion.startsWith('kind.'))
    throw createNotImportableError(file, 'Only v1alpha3 and v1alpha4 kind configs can be imported.');
  if (apiVersion.startsWith('kubeadm.'))
    throw createNotImportableError(file, 'This is a kubeadm config, which cannot be imported.');
  if (apiVersion !== '' || root.at('kind').exists)
    throw createNotImportableError(file, 'This is a Kubernetes object, not the config of a distribution.');
  if (root.at('distro').exists)
    throw createNotImportableError(file, 'This is already a spec, so you can pass it to generate.');
  if (root.at('kubernetes_version').exists || root.at('nodes').remaining.some((node) => node.at('address').exists))
    return 'rke';

  const keys = root.shape === 'map' ? root.remaining.map(({ key }) => key.replace(/\+$/, '')) : [];
  const known = keys.filter((key) => Object.hasOwn(k3s, key) || Object.hasOwn(rke2, key));
  const requestedProduct = PRODUCTS.find((product) => product === requestedDistro);
  // Many programs have a `debug` or `server` key, so one such key among unknown ones proves nothing.
  const isConclusive =
    requestedProduct !== undefined || known.some((key) => key.includes('-')) || known.length * 2 >= keys.length;
  if (known.length === 0 || !isConclusive)
    throw createNotImportableError(file, 'This is not the config of a distribution.');
  return requestedProduct ?? detectProduct(known, source);
}

/** Detects the file's format, and the distribution of the spec to create from it. */
export function detectConfigFormat(
  root: ConfigEntry,
  source: ImportSource,
  requestedDistro?: DistroId,
): { format: ConfigFormat; distro: DistroId } {
  const format = detectFormat(root, source, requestedDistro);
  const targets: DistroId[] = format === 'rke' ? ['rke', 'rke2'] : [format];
  if (requestedDistro === undefined || targets.includes(requestedDistro))
    return { format, distro: requestedDistro ?? format };
  const message = `This ${format} config cannot be converted to a spec for ${requestedDistro}.`;
  throw new InputError('usage', message, `Use --distro ${joinWords(targets, 'or')}.`, { file: source.file });
}

import { resolve } from 'node:path';
import k3s from '../catalog/keys/k3s.json';
import rke2 from '../catalog/keys/rke2.json';
import type { Product } from '../distros/rancher/paths.ts';
import { InputError } from '../model/errors.ts';
import type { DistroId } from '../model/spec.ts';
import { listed } from '../util/text.ts';
import type { Entry } from './common/entry.ts';
import type { Source } from './common/job.ts';

export type Format = 'kind' | 'rke' | Product;

export const KIND_V1ALPHA3 = 'kind.sigs.k8s.io/v1alpha3';
const KIND_VERSIONS = [KIND_V1ALPHA3, 'kind.x-k8s.io/v1alpha4'];
const PRODUCTS: readonly Product[] = ['k3s', 'rke2'];
const KEYS = { k3s, rke2 };

export function notImportable(file: string, message: string): InputError {
  const fix = 'Give a kind config, an RKE cluster.yml, or the config.yaml of k3s or RKE2.';
  return new InputError('not-importable', message, fix, { file });
}

function onlyOne(products: readonly Product[]): Product | undefined {
  return products.length === 1 ? products[0] : undefined;
}

function productOf(keys: readonly string[], { file, text }: Source): Product {
  const ownersOf = (key: string): Product[] => PRODUCTS.filter((product) => Object.hasOwn(KEYS[product], key));
  const namedIn = (part: string): Product | undefined =>
    onlyOne(
      PRODUCTS.filter((product) =>
        part
          .toLowerCase()
          .split(/[^a-z0-9]/)
          .includes(product),
      ),
    );
  const product =
    onlyOne([...new Set(keys.flatMap((key) => onlyOne(ownersOf(key)) ?? []))]) ??
    resolve(file).split(/[\\/]/).map(namedIn).findLast(Boolean) ??
    onlyOne(PRODUCTS.filter((candidate) => text.includes(`/rancher/${candidate}/`)));
  if (product !== undefined) return product;
  const message = 'This could be the config of k3s or of RKE2.';
  throw new InputError('ambiguous-distro', message, 'Add --distro k3s or --distro rke2.', { file });
}

function formatOf(root: Entry, source: Source, asked: DistroId | undefined): Format {
  const { file } = source;
  const apiVersion = root.at('apiVersion').text ?? '';
  if (root.at('kind').text === 'Cluster' && KIND_VERSIONS.includes(apiVersion)) return 'kind';
  if (apiVersion.startsWith('kind.')) throw notImportable(file, "Of kind's configs, v1alpha3 and v1alpha4 are read.");
  if (apiVersion.startsWith('kubeadm.')) throw notImportable(file, 'This is a kubeadm config, which is not imported.');
  if (apiVersion !== '' || root.at('kind').exists)
    throw notImportable(file, 'This is a Kubernetes object, not the config of a distribution.');
  if (root.at('distro').exists) throw notImportable(file, 'This is a spec already: generate reads it.');
  if (root.at('kubernetes_version').exists || root.at('nodes').open.some((node) => node.at('address').exists))
    return 'rke';

  const keys = root.shape === 'map' ? root.open.map(({ key }) => key.replace(/\+$/, '')) : [];
  const known = keys.filter((key) => Object.hasOwn(k3s, key) || Object.hasOwn(rke2, key));
  const named = PRODUCTS.find((product) => product === asked);
  // Many programs have a `debug` or a `server`, so one such key among others says nothing.
  const isTelling = named !== undefined || known.some((key) => key.includes('-')) || known.length * 2 >= keys.length;
  if (known.length === 0 || !isTelling) throw notImportable(file, 'This is not the config of a distribution.');
  return named ?? productOf(known, source);
}

/** What the file is, and the distribution of the spec that it becomes. */
export function recognise(root: Entry, source: Source, asked?: DistroId): { format: Format; distro: DistroId } {
  const format = formatOf(root, source, asked);
  const targets: DistroId[] = format === 'rke' ? ['rke', 'rke2'] : [format];
  if (asked === undefined || targets.includes(asked)) return { format, distro: asked ?? format };
  const message = `This config of ${format} cannot become a spec for ${asked}.`;
  throw new InputError('usage', message, `Use --distro ${listed(targets, 'or')}.`, { file: source.file });
}

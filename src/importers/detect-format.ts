import { resolve } from 'node:path';
import k3s from '../catalog/keys/k3s.json';
import rke2 from '../catalog/keys/rke2.json';
import type { RancherProduct } from '../distros/rancher/paths.ts';
import { InputError } from '../model/errors.ts';
import type { DistroId } from '../model/spec.ts';
import { joinWords } from '../util/text.ts';
import type { ConfigEntry } from './common/entry.ts';
import { createNotImportableError, type ImportSource } from './common/job.ts';
import { hasKubeadmConfig } from './kubeadm/objects.ts';

/** The formats that are written in YAML. */
export type ConfigFormat = 'kind' | 'k3d' | 'kubeadm' | 'rke' | RancherProduct;
/** The formats that are not. `state` is Terraform's state, and `script` is a shell script or a systemd unit. */
export type TextFormat = 'terraform' | 'state' | 'script';

type SourceText = Pick<ImportSource, 'file' | 'text'>;

export const KIND_V1ALPHA3 = 'kind.sigs.k8s.io/v1alpha3';
const KIND_VERSIONS = [KIND_V1ALPHA3, 'kind.x-k8s.io/v1alpha4'];
const PRODUCTS: readonly RancherProduct[] = ['k3s', 'rke2'];
const KEYS = { k3s, rke2 };

const TARGETS: Record<ConfigFormat, readonly [DistroId, ...DistroId[]]> = {
  kind: ['kind'],
  k3d: ['k3s'],
  kubeadm: ['kubeadm'],
  rke: ['rke', 'rke2'],
  k3s: ['k3s'],
  rke2: ['rke2'],
};

export const TERRAFORM_FILE = /\.(tf|tofu)(\.json)?$/;
export const VARIABLES_FILE = /\.tfvars(\.json)?$/;
export const SYSTEMD_UNIT = /^\[Service\]/m;
const MENTIONS_INSTALL =
  /get\.(k3s|rke2)\.io|INSTALL_(K3S|RKE2)_|(k3s|rke2)[-/]install\.sh|\b(k3s|rke2)["']?[\s\\]{1,100}["']?(server|agent)\b|\/etc\/rancher\/(k3s|rke2)\/config\.yaml/;
const YAML_START = /^(---|[-%[{]|["']?[\w.+-]+["']? *:(\s|$))/;

/** Returns `undefined` for a file that should be read as YAML. */
export function detectTextFormat(file: string, text: string): TextFormat | undefined {
  if (TERRAFORM_FILE.test(file) || VARIABLES_FILE.test(file)) return 'terraform';
  const code = text.replace(/^[ \t]*#.*/gm, '').trimStart();
  if (code.startsWith('{') && /"(terraform|format)_version"\s*:/.test(code)) return 'state';
  if (code.startsWith('{') && /"rke_cluster"\s*:/.test(code)) return 'terraform';
  if (YAML_START.test(code) && !text.startsWith('#!') && !SYSTEMD_UNIT.test(code)) return undefined;
  if (/^[ \t]*resource[ \t]+"?rke_cluster\b/m.test(code)) return 'terraform';
  return MENTIONS_INSTALL.test(code) ? 'script' : undefined;
}

function pickIfUnique(products: readonly RancherProduct[]): RancherProduct | undefined {
  return products.length === 1 ? products[0] : undefined;
}

function detectProduct(keys: readonly string[], { file, text }: SourceText): RancherProduct {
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

export function detectConfigFormat(
  documents: readonly ConfigEntry[],
  source: SourceText,
  requestedDistro?: DistroId,
): ConfigFormat {
  const { file } = source;
  const [root] = documents;
  if (root === undefined) throw createNotImportableError(file, 'This file has no settings.');
  if (hasKubeadmConfig(documents)) return 'kubeadm';
  const apiVersion = root.at('apiVersion').text ?? '';
  if (root.at('kind').text === 'Cluster' && KIND_VERSIONS.includes(apiVersion)) return 'kind';
  if (apiVersion.startsWith('kind.'))
    throw createNotImportableError(file, 'Only v1alpha3 and v1alpha4 kind configs can be imported.');
  if (apiVersion.startsWith('k3d.io/')) return 'k3d';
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

/** Chooses the distribution of the spec. `format` is the one that the source's settings are written for. */
export function chooseDistro(format: ConfigFormat, file: string, requestedDistro?: DistroId): DistroId {
  const targets = TARGETS[format];
  if (requestedDistro === undefined || targets.includes(requestedDistro)) return requestedDistro ?? targets[0];
  const message = `This ${format} config cannot be converted to a spec for ${requestedDistro}.`;
  throw new InputError('usage', message, `Use --distro ${joinWords(targets, 'or')}.`, { file });
}

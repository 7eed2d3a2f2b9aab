import keys from '../../catalog/keys/kind.json';
import { KIND_IMAGES } from '../../catalog/kind.ts';
import { isAtLeast, parseMinor } from '../../catalog/versions.ts';
import { KIND_FILE } from '../../distros/kind/config.ts';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { formatMinor } from '../../model/cluster.ts';
import { LOCAL, type NodeSpec, type Role } from '../../model/spec.ts';
import { parseAdmissionLevel } from '../common/admission.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, toNativeConfig } from '../common/job.ts';
import { filterKnownKeys, reportSecret, SECRET_REFERENCE_FIX } from '../common/known-keys.ts';
import { chooseVersion, takeName, takeOwnCni, takeRange } from '../common/spec-settings.ts';
import { KIND_V1ALPHA3 } from '../detect-format.ts';
import { migratePatches } from './patches.ts';

const FIRST_WITHOUT_V1ALPHA3 = 'v0.9.0';
const V1ALPHA3_SERVICE_RANGE = '10.96.0.0/12';

/** What kind uses for `ipFamily: dual` if the file names no ranges. */
const DUAL_STACK_RANGES = { podCidr: '10.244.0.0/16,fd00:10:244::/56', serviceCidr: '10.96.0.0/16,fd00:10:96::/112' };

function renameOldKeys(job: ImportJob): void {
  const patches = job.root.at('kubeadmConfigPatchesJson6902');
  patches.path = ['kubeadmConfigPatchesJSON6902'];
  for (const entry of patches.remaining.flatMap((patch) => [patch.at('name'), patch.at('namespace')]))
    if (entry.take() !== undefined)
      job.reportNote(entry, `Removed ${entry.name}, because kind matches the patch without it.`);
}

/** A v1alpha3 config's patches and feature gates were written for an old Kubernetes, and may break a newer one. */
function chooseV1alpha3Version(job: ImportJob, apiVersion: ConfigEntry): void {
  const images = KIND_IMAGES.filter(({ kind }) => !isAtLeast(kind, FIRST_WITHOUT_V1ALPHA3));
  const minor = formatMinor(Math.max(...images.map(({ tag }) => parseMinor(tag))));
  job.spec.kubernetes = minor;
  const message = `No node names an image, so the spec uses Kubernetes ${minor}, like the last kind release that reads v1alpha3.`;
  job.report(
    'warning',
    'import-version',
    apiVersion,
    message,
    'After generate, move to a newer version with: kubeusher upgrade --to V',
  );
}

function takeImages(job: ImportJob, images: readonly ConfigEntry[]): void {
  const readVersion = ({ text = '' }: ConfigEntry): string | undefined => /:(v1\.\d+\.\d+)/.exec(text)?.[1];
  const [first] = images.filter(readVersion);
  const version = first && readVersion(first);
  if (first === undefined || version === undefined) {
    for (const image of images)
      job.reportDifference(
        image,
        `${image.name} has no Kubernetes version in its tag.`,
        "Set kubernetes in the spec to the image's minor version.",
      );
    return;
  }
  const known = KIND_IMAGES.find(({ tag }) => tag === version);
  // An image that is not in the catalog stays in its node's config, so the spec only needs the same minor version.
  if (known === undefined && KIND_IMAGES.some(({ tag }) => parseMinor(tag) === parseMinor(version)))
    job.spec.kubernetes = formatMinor(parseMinor(version));
  else chooseVersion(job, first, version);
  const isOtherMinor = parseMinor(job.spec.kubernetes ?? version) !== parseMinor(version);
  const defaultImages = known ? [`kindest/node:${version}`, `kindest/node:${version}@sha256:${known.digest}`] : [];
  for (const image of images) {
    if (isOtherMinor) job.drop(image, 'the spec uses a different Kubernetes version', 'Check kubernetes in the spec.');
    else if (defaultImages.includes(image.text ?? '')) image.take();
    else
      job.reportNote(
        image,
        `Kept ${image.name} in the node's config, where it overrides the spec's kubernetes version.`,
      );
  }
}

function takeMounts(job: ImportJob, node: ConfigEntry): void {
  for (const mount of node.at('extraMounts').remaining) {
    const hostPath = mount.at('hostPath');
    if (hostPath.text === undefined) continue;
    const isAdmission = mount.at('containerPath').text === ADMISSION_PATH;
    const level = isAdmission ? parseAdmissionLevel(job.readRelativeFile(hostPath.text)) : undefined;
    if (level === undefined) {
      hostPath.set(job.rebasePath(hostPath.text));
    } else {
      job.spec.podSecurity = level;
      mount.take();
    }
  }
}

function takeRole(job: ImportJob, entry: ConfigEntry): Role {
  const role = entry.takeText() ?? 'control-plane';
  if (role === 'control-plane' || role === 'worker') return role;
  job.reportDifference(
    entry,
    `${entry.name} is neither control-plane nor worker, so the node is a worker.`,
    "Check the node's role in the spec.",
  );
  return 'worker';
}

export function importKind(job: ImportJob): void {
  const { root, spec } = job;
  const apiVersion = root.at('apiVersion');
  const isV1alpha3 = apiVersion.takeText() === KIND_V1ALPHA3;
  root.at('kind').take();
  renameOldKeys(job);
  const nodes = root.at('nodes');
  // kind treats an empty list item as a control plane.
  for (const node of nodes.remaining) if (node.shape === 'none') node.shape = 'map';
  for (const secret of filterKnownKeys(job, keys, 'kind')) reportSecret(job, secret, SECRET_REFERENCE_FIX);

  takeName(job, root.at('name'));
  const networking = root.at('networking');
  const family = networking.at('ipFamily');
  const isDualStack = family.text === 'dual';
  if (isDualStack) family.take();
  else if ((family.text ?? 'ipv4') !== 'ipv4')
    job.drop(family, 'a spec always has IPv4 ranges', `Set it and its ranges in the generated ${KIND_FILE}.`);
  const defaults = isDualStack
    ? DUAL_STACK_RANGES
    : { podCidr: undefined, serviceCidr: isV1alpha3 ? V1ALPHA3_SERVICE_RANGE : undefined };
  takeRange(job, 'podCidr', networking.at('podSubnet'), defaults.podCidr);
  takeRange(job, 'serviceCidr', networking.at('serviceSubnet'), defaults.serviceCidr);
  const disableCni = networking.at('disableDefaultCNI');
  if (disableCni.scalar === true) takeOwnCni(job, disableCni);
  else disableCni.take();

  const images = nodes.remaining.map((node) => node.at('image')).filter(({ exists }) => exists);
  if (isV1alpha3 && images.length === 0) chooseV1alpha3Version(job, apiVersion);
  else takeImages(job, images);
  for (const node of nodes.remaining) takeMounts(job, node);
  for (const owner of [root, ...nodes.remaining]) migratePatches(job, owner);

  const counts: Record<Role, number> = { 'control-plane': 0, worker: 0 };
  const nodeSpecs = nodes.remaining.map((node): NodeSpec => {
    const role = takeRole(job, node.at('role'));
    return { name: `${role}-${++counts[role]}`, role, host: LOCAL, config: toNativeConfig(node.take()) };
  });
  nodes.take();
  if (nodeSpecs.length > 0) spec.nodes = nodeSpecs;
  spec.config = toNativeConfig(root.take());
}

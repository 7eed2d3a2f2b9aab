import keys from '../../catalog/keys/kind.json';
import { KIND_IMAGES } from '../../catalog/kind.ts';
import { atLeast, minorOf } from '../../catalog/versions.ts';
import { KIND_FILE } from '../../distros/kind/config.ts';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { minorName } from '../../model/cluster.ts';
import { LOCAL, type NodeSpec, type Role } from '../../model/spec.ts';
import { levelIn } from '../common/admission.ts';
import { chooseVersion, takeName, takeRange } from '../common/answers.ts';
import type { Entry } from '../common/entry.ts';
import { asConfig, type Job } from '../common/job.ts';
import { ADD_WITH_REFERENCE, filterKnownKeys, reportSecret } from '../common/known-keys.ts';
import { KIND_V1ALPHA3 } from '../recognise.ts';
import { renewPatches } from './patches.ts';

const FIRST_WITHOUT_V1ALPHA3 = 'v0.9.0';
const V1ALPHA3_SERVICE_RANGE = '10.96.0.0/12';

function renameOldKeys(job: Job): void {
  const patches = job.root.at('kubeadmConfigPatchesJson6902');
  patches.path = ['kubeadmConfigPatchesJSON6902'];
  for (const entry of patches.open.flatMap((patch) => [patch.at('name'), patch.at('namespace')]))
    if (entry.take() !== undefined) job.note(entry, `${entry.name} is left out: kind matches a patch without it.`);
}

/** Its patches and feature gates were written for a Kubernetes of its time, and may stop a later one. */
function chooseVersionOfV1alpha3(job: Job, apiVersion: Entry): void {
  const images = KIND_IMAGES.filter(({ kind }) => !atLeast(kind, FIRST_WITHOUT_V1ALPHA3));
  const minor = minorName(Math.max(...images.map(({ tag }) => minorOf(tag))));
  job.spec.kubernetes = minor;
  const message = `No node names an image, so the spec has Kubernetes ${minor}, as the last kind that reads v1alpha3.`;
  job.report(
    'warning',
    'import-version',
    apiVersion,
    message,
    'After generate, move on with: kubeusher upgrade --to V',
  );
}

function takeImages(job: Job, images: readonly Entry[]): void {
  const versionOf = ({ text = '' }: Entry): string | undefined => /:(v1\.\d+\.\d+)/.exec(text)?.[1];
  const [first] = images.filter(versionOf);
  const version = first && versionOf(first);
  if (first === undefined || version === undefined) {
    for (const image of images) job.differs(image, `${image.name} tells no version.`, 'Set kubernetes to its minor.');
    return;
  }
  const known = KIND_IMAGES.find(({ tag }) => tag === version);
  // An image that the catalog lacks stays on its node, so the minor only has to agree with it.
  if (known === undefined && KIND_IMAGES.some(({ tag }) => minorOf(tag) === minorOf(version)))
    job.spec.kubernetes = minorName(minorOf(version));
  else chooseVersion(job, first, version);
  const isMoved = minorOf(job.spec.kubernetes ?? version) !== minorOf(version);
  const generated = known ? [`kindest/node:${version}`, `kindest/node:${version}@sha256:${known.digest}`] : [];
  for (const image of images) {
    if (isMoved) job.drop(image, 'the spec has another version', 'Check kubernetes.');
    else if (generated.includes(image.text ?? '')) image.take();
    else job.note(image, `${image.name} stays in the node's config, where it beats kubernetes.`);
  }
}

function takeMounts(job: Job, node: Entry): void {
  for (const mount of node.at('extraMounts').open) {
    const hostPath = mount.at('hostPath');
    if (hostPath.text === undefined) continue;
    const isAdmission = mount.at('containerPath').text === ADMISSION_PATH;
    const level = isAdmission ? levelIn(job.readBeside(hostPath.text)) : undefined;
    if (level === undefined) {
      hostPath.set(job.rebased(hostPath.text));
    } else {
      job.spec.podSecurity = level;
      mount.take();
    }
  }
}

function takeRole(job: Job, entry: Entry): Role {
  const role = entry.takeText() ?? 'control-plane';
  if (role === 'control-plane' || role === 'worker') return role;
  job.differs(entry, `${entry.name} is neither control-plane nor worker, so the node is a worker.`, 'Check its role.');
  return 'worker';
}

export function importKind(job: Job): void {
  const { root, spec } = job;
  const apiVersion = root.at('apiVersion');
  const isOld = apiVersion.takeText() === KIND_V1ALPHA3;
  root.at('kind').take();
  renameOldKeys(job);
  const nodes = root.at('nodes');
  // A bare dash is a control plane.
  for (const node of nodes.open) if (node.shape === 'none') node.shape = 'map';
  for (const secret of filterKnownKeys(job, keys, 'kind')) reportSecret(job, secret, ADD_WITH_REFERENCE);

  takeName(job, root.at('name'));
  const networking = root.at('networking');
  const family = networking.at('ipFamily');
  if ((family.text ?? 'ipv4') !== 'ipv4')
    job.drop(family, 'a spec holds IPv4 ranges only', `Set it and its ranges in the generated ${KIND_FILE}.`);
  takeRange(job, 'podCidr', networking.at('podSubnet'));
  takeRange(job, 'serviceCidr', networking.at('serviceSubnet'), isOld ? V1ALPHA3_SERVICE_RANGE : undefined);
  const noCni = networking.at('disableDefaultCNI');
  if (noCni.scalar === true) {
    const fix = 'Set cni to the one you run, or list its manifest under manifests.';
    job.differs(noCni, `${noCni.name} is set, and the file names no other CNI.`, fix);
  } else noCni.take();

  const images = nodes.open.map((node) => node.at('image')).filter(({ exists }) => exists);
  if (isOld && images.length === 0) chooseVersionOfV1alpha3(job, apiVersion);
  else takeImages(job, images);
  for (const node of nodes.open) takeMounts(job, node);
  for (const owner of [root, ...nodes.open]) renewPatches(job, owner);

  const counts: Record<Role, number> = { 'control-plane': 0, worker: 0 };
  const listed = nodes.open.map((node): NodeSpec => {
    const role = takeRole(job, node.at('role'));
    return { name: `${role}-${++counts[role]}`, role, host: LOCAL, config: asConfig(node.take()) };
  });
  nodes.take();
  if (listed.length > 0) spec.nodes = listed;
  spec.config = asConfig(root.take());
}

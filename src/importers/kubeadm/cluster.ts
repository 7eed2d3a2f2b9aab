import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { parseAddress } from '../../spec/fields.ts';
import { parseAdmissionLevel } from '../common/admission.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, parseIfValid } from '../common/job.ts';
import { takeRange, takeSans } from '../common/spec-settings.ts';

/** Returns whether the spec now says all that the entry did. It does not for a port other than 6443. */
export function readEndpoint(job: ImportJob, { text = '' }: ConfigEntry): boolean {
  const [, bracketed, plain, port = '6443'] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? [];
  const endpoint = parseIfValid(parseAddress, bracketed ?? plain);
  if (endpoint !== undefined) job.spec.api = { ...job.spec.api, endpoint };
  return endpoint !== undefined && port === '6443';
}

function takeEndpoint(job: ImportJob, entry: ConfigEntry): void {
  if (!entry.exists) return;
  if (readEndpoint(job, entry)) entry.take();
  else if (job.spec.api?.endpoint === undefined)
    job.drop(entry, 'it is not an address with an optional port', 'Set api.endpoint in the spec.');
  else
    job.reportDifference(
      entry,
      `${entry.name} keeps its port in config, but nodes join api.endpoint at port 6443.`,
      'Forward port 6443 too, or set discovery.bootstrapToken.apiServerEndpoint under config.JoinConfiguration.',
    );
}

function takePodSecurity(job: ImportJob, apiServer: ConfigEntry): void {
  const flag = apiServer.at('extraArgs', 'admission-control-config-file');
  const level = flag.text === ADMISSION_PATH ? parseAdmissionLevel(job.readRelativeFile(ADMISSION_FILE)) : undefined;
  if (level === undefined) return;
  job.spec.podSecurity = level;
  flag.take();
  for (const volume of apiServer.at('extraVolumes').remaining)
    if (volume.at('hostPath').text === ADMISSION_PATH) volume.take();
}

function reportHostFiles(job: ImportJob, cluster: ConfigEntry): void {
  const volumes = ['apiServer', 'controllerManager', 'scheduler'].flatMap(
    (key) => cluster.at(key, 'extraVolumes').remaining,
  );
  const paths = [
    ...volumes
      .filter((volume) => !volume.at('pathType').text?.endsWith('OrCreate'))
      .map((volume) => volume.at('hostPath')),
    ...['caFile', 'certFile', 'keyFile'].map((key) => cluster.at('etcd', 'external', key)),
  ];
  for (const { name, text, line } of paths.filter(({ exists }) => exists))
    job.reportNote(
      { line },
      `Kept ${name}, which generate does not write.`,
      `Make sure that ${text} exists on every control plane.`,
    );
}

/** Takes the settings of a ClusterConfiguration that have their own keys in the spec. */
export function takeClusterSettings(job: ImportJob, cluster: ConfigEntry): void {
  takeRange(job, 'podCidr', cluster.at('networking', 'podSubnet'));
  takeRange(job, 'serviceCidr', cluster.at('networking', 'serviceSubnet'));
  takeEndpoint(job, cluster.at('controlPlaneEndpoint'));
  takeSans(job, cluster.at('apiServer', 'certSANs'));
  takePodSecurity(job, cluster.at('apiServer'));
  reportHostFiles(job, cluster);
  const repository = cluster.at('imageRepository');
  if (repository.text === 'k8s.gcr.io') {
    repository.take();
    job.reportNote(
      repository,
      `Left out ${repository.name}, because k8s.gcr.io is frozen and kubeadm's default replaces it.`,
    );
  }
  const defaults = [
    [repository, 'registry.k8s.io'],
    [cluster.at('certificatesDir'), '/etc/kubernetes/pki'],
    [cluster.at('etcd', 'local', 'dataDir'), '/var/lib/etcd'],
    [cluster.at('networking', 'dnsDomain'), 'cluster.local'],
  ] as const;
  for (const [entry, value] of defaults) if (entry.text === value) entry.take();
}

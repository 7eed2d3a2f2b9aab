import { calicoBgpDown } from './addons/calico-bgp-down.ts';
import { calicoTokenExpired } from './addons/calico-token-expired.ts';
import { ciliumApiUnreachable } from './addons/cilium-api-unreachable.ts';
import { cniAgentDown } from './addons/cni-agent-down.ts';
import { cniBridgeStale } from './addons/cni-bridge-stale.ts';
import { cniInterfaceMissing } from './addons/cni-interface-missing.ts';
import { cniNotReady } from './addons/cni-not-ready.ts';
import { cniVersionIncompatible } from './addons/cni-version-incompatible.ts';
import { helmObjectForeign } from './addons/helm-object-foreign.ts';
import { helmReleaseStuck } from './addons/helm-release-stuck.ts';
import { manifestTooLarge } from './addons/manifest-too-large.ts';
import { rkeAddonJobFailed } from './addons/rke-addon-job-failed.ts';
import { storageClassMissing } from './addons/storage-class-missing.ts';
import { webhookUnreachable } from './addons/webhook-unreachable.ts';
import { certificateExpired } from './cluster/certificate-expired.ts';
import { controlPlaneEndpointUnset } from './cluster/control-plane-endpoint-unset.ts';
import { featureGateUnknown } from './cluster/feature-gate-unknown.ts';
import { flagUnknown } from './cluster/flag-unknown.ts';
import { kindNodeStopped } from './cluster/kind-node-stopped.ts';
import { kubeadmCertificatesGone } from './cluster/kubeadm-certificates-gone.ts';
import { kubeadmConfigOutdated } from './cluster/kubeadm-config-outdated.ts';
import { kubeadmVersionSkew } from './cluster/kubeadm-version-skew.ts';
import { kubeletCertificateSelfSigned } from './cluster/kubelet-certificate-self-signed.ts';
import { kubeletCheckpointStale } from './cluster/kubelet-checkpoint-stale.ts';
import { kubeletNotConfigured } from './cluster/kubelet-not-configured.ts';
import { nodeLabelReserved } from './cluster/node-label-reserved.ts';
import { nodeNameInvalid } from './cluster/node-name-invalid.ts';
import { nodesFull } from './cluster/nodes-full.ts';
import { onlyControlPlanes } from './cluster/only-control-planes.ts';
import { datastoreFilesNewer } from './etcd/datastore-files-newer.ts';
import { etcdAddressChanged } from './etcd/etcd-address-changed.ts';
import { etcdClusterMismatch } from './etcd/etcd-cluster-mismatch.ts';
import { etcdDataDamaged } from './etcd/etcd-data-damaged.ts';
import { etcdDiskSlow } from './etcd/etcd-disk-slow.ts';
import { etcdMemberStale } from './etcd/etcd-member-stale.ts';
import { etcdNoQuorum } from './etcd/etcd-no-quorum.ts';
import { etcdQuotaFull } from './etcd/etcd-quota-full.ts';
import { containerOutOfMemory } from './host/container-out-of-memory.ts';
import { containerdConfigInvalid } from './host/containerd-config-invalid.ts';
import { containerdVersionUnusable } from './host/containerd-version-unusable.ts';
import { cpuTooOld } from './host/cpu-too-old.ts';
import { dataFolderNoexec } from './host/data-folder-noexec.ts';
import { kindDockerInit } from './host/kind-docker-init.ts';
import { kindNodeNotBooting } from './host/kind-node-not-booting.ts';
import { kmsgMissing } from './host/kmsg-missing.ts';
import { mountNotShared } from './host/mount-not-shared.ts';
import { overlayUnsupported } from './host/overlay-unsupported.ts';
import { pidsLimitReached } from './host/pids-limit-reached.ts';
import { rootDeviceUnknown } from './host/root-device-unknown.ts';
import { runtimeAmbiguous } from './host/runtime-ambiguous.ts';
import { runtimeNotRunning } from './host/runtime-not-running.ts';
import { imageNotFound } from './images/image-not-found.ts';
import { registryLoginRefused } from './images/registry-login-refused.ts';
import { registryRateLimited } from './images/registry-rate-limited.ts';
import { registryWithoutTls } from './images/registry-without-tls.ts';
import { wrongArchitecture } from './images/wrong-architecture.ts';
import { conntrackLimitDenied } from './network/conntrack-limit-denied.ts';
import { ipsetIncompatible } from './network/ipset-incompatible.ts';
import { podAddressesExhausted } from './network/pod-addresses-exhausted.ts';
import { podCidrMismatch } from './network/pod-cidr-mismatch.ts';
import { vxlanPortTaken } from './network/vxlan-port-taken.ts';
import type { Pitfall } from './pitfall.ts';
import { apparmorProfileMissing } from './security/apparmor-profile-missing.ts';
import { imageRunsAsRoot } from './security/image-runs-as-root.ts';
import { privilegedPortRefused } from './security/privileged-port-refused.ts';
import { kubeconfigMissing } from './tools/kubeconfig-missing.ts';
import { kubeconfigStale } from './tools/kubeconfig-stale.ts';
import { kubeconfigUnreadable } from './tools/kubeconfig-unreadable.ts';
import { kubectlTooOld } from './tools/kubectl-too-old.ts';
import { notRoot } from './tools/not-root.ts';
import { packageKeyExpired } from './tools/package-key-expired.ts';
import { packageRepositoryRetired } from './tools/package-repository-retired.ts';
import { packageSignatureRefused } from './tools/package-signature-refused.ts';
import { rkeLoginFailed } from './tools/rke-login-failed.ts';

/** Pitfalls that have no remedy. They change no plan, so their order does not matter. */
export const RECOGNISED: readonly Pitfall[] = [
  apparmorProfileMissing,
  calicoBgpDown,
  calicoTokenExpired,
  certificateExpired,
  ciliumApiUnreachable,
  cniAgentDown,
  cniBridgeStale,
  cniInterfaceMissing,
  cniNotReady,
  cniVersionIncompatible,
  conntrackLimitDenied,
  containerOutOfMemory,
  containerdConfigInvalid,
  containerdVersionUnusable,
  controlPlaneEndpointUnset,
  cpuTooOld,
  dataFolderNoexec,
  datastoreFilesNewer,
  etcdAddressChanged,
  etcdClusterMismatch,
  etcdDataDamaged,
  etcdDiskSlow,
  etcdMemberStale,
  etcdNoQuorum,
  etcdQuotaFull,
  featureGateUnknown,
  flagUnknown,
  helmObjectForeign,
  helmReleaseStuck,
  imageNotFound,
  imageRunsAsRoot,
  ipsetIncompatible,
  kindDockerInit,
  kindNodeNotBooting,
  kindNodeStopped,
  kmsgMissing,
  kubeadmCertificatesGone,
  kubeadmConfigOutdated,
  kubeadmVersionSkew,
  kubeconfigMissing,
  kubeconfigStale,
  kubeconfigUnreadable,
  kubectlTooOld,
  kubeletCertificateSelfSigned,
  kubeletCheckpointStale,
  kubeletNotConfigured,
  manifestTooLarge,
  mountNotShared,
  nodeLabelReserved,
  nodeNameInvalid,
  nodesFull,
  notRoot,
  onlyControlPlanes,
  overlayUnsupported,
  packageKeyExpired,
  packageRepositoryRetired,
  packageSignatureRefused,
  pidsLimitReached,
  podAddressesExhausted,
  podCidrMismatch,
  privilegedPortRefused,
  registryLoginRefused,
  registryRateLimited,
  registryWithoutTls,
  rkeAddonJobFailed,
  rkeLoginFailed,
  rootDeviceUnknown,
  runtimeAmbiguous,
  runtimeNotRunning,
  storageClassMissing,
  vxlanPortTaken,
  webhookUnreachable,
  wrongArchitecture,
];

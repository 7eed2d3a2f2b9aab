import { apparmorProfileMissing } from './apparmor-profile-missing.ts';
import { calicoBgpDown } from './calico-bgp-down.ts';
import { calicoTokenExpired } from './calico-token-expired.ts';
import { certificateExpired } from './certificate-expired.ts';
import { ciliumApiUnreachable } from './cilium-api-unreachable.ts';
import { cniAgentDown } from './cni-agent-down.ts';
import { cniBridgeStale } from './cni-bridge-stale.ts';
import { cniInterfaceMissing } from './cni-interface-missing.ts';
import { cniNotReady } from './cni-not-ready.ts';
import { cniVersionIncompatible } from './cni-version-incompatible.ts';
import { conntrackLimitDenied } from './conntrack-limit-denied.ts';
import { containerOutOfMemory } from './container-out-of-memory.ts';
import { containerdConfigInvalid } from './containerd-config-invalid.ts';
import { containerdVersionUnusable } from './containerd-version-unusable.ts';
import { controlPlaneEndpointUnset } from './control-plane-endpoint-unset.ts';
import { cpuTooOld } from './cpu-too-old.ts';
import { dataFolderNoexec } from './data-folder-noexec.ts';
import { datastoreFilesNewer } from './datastore-files-newer.ts';
import { etcdAddressChanged } from './etcd-address-changed.ts';
import { etcdClusterMismatch } from './etcd-cluster-mismatch.ts';
import { etcdDataDamaged } from './etcd-data-damaged.ts';
import { etcdDiskSlow } from './etcd-disk-slow.ts';
import { etcdMemberStale } from './etcd-member-stale.ts';
import { etcdNoQuorum } from './etcd-no-quorum.ts';
import { etcdQuotaFull } from './etcd-quota-full.ts';
import { featureGateUnknown } from './feature-gate-unknown.ts';
import { flagUnknown } from './flag-unknown.ts';
import { helmObjectForeign } from './helm-object-foreign.ts';
import { helmReleaseStuck } from './helm-release-stuck.ts';
import { imageNotFound } from './image-not-found.ts';
import { imageRunsAsRoot } from './image-runs-as-root.ts';
import { ipsetIncompatible } from './ipset-incompatible.ts';
import { kindDockerInit } from './kind-docker-init.ts';
import { kindNodeNotBooting } from './kind-node-not-booting.ts';
import { kindNodeStopped } from './kind-node-stopped.ts';
import { kmsgMissing } from './kmsg-missing.ts';
import { kubeadmCertificatesGone } from './kubeadm-certificates-gone.ts';
import { kubeadmConfigOutdated } from './kubeadm-config-outdated.ts';
import { kubeadmVersionSkew } from './kubeadm-version-skew.ts';
import { kubeconfigMissing } from './kubeconfig-missing.ts';
import { kubeconfigStale } from './kubeconfig-stale.ts';
import { kubeconfigUnreadable } from './kubeconfig-unreadable.ts';
import { kubectlTooOld } from './kubectl-too-old.ts';
import { kubeletCertificateSelfSigned } from './kubelet-certificate-self-signed.ts';
import { kubeletCheckpointStale } from './kubelet-checkpoint-stale.ts';
import { kubeletNotConfigured } from './kubelet-not-configured.ts';
import { manifestTooLarge } from './manifest-too-large.ts';
import { mountNotShared } from './mount-not-shared.ts';
import { nodeLabelReserved } from './node-label-reserved.ts';
import { nodeNameInvalid } from './node-name-invalid.ts';
import { nodesFull } from './nodes-full.ts';
import { notRoot } from './not-root.ts';
import { onlyControlPlanes } from './only-control-planes.ts';
import { overlayUnsupported } from './overlay-unsupported.ts';
import { packageKeyExpired } from './package-key-expired.ts';
import { packageRepositoryRetired } from './package-repository-retired.ts';
import { packageSignatureRefused } from './package-signature-refused.ts';
import { pidsLimitReached } from './pids-limit-reached.ts';
import type { Pitfall } from './pitfall.ts';
import { podAddressesExhausted } from './pod-addresses-exhausted.ts';
import { podCidrMismatch } from './pod-cidr-mismatch.ts';
import { privilegedPortRefused } from './privileged-port-refused.ts';
import { registryLoginRefused } from './registry-login-refused.ts';
import { registryRateLimited } from './registry-rate-limited.ts';
import { registryWithoutTls } from './registry-without-tls.ts';
import { rkeAddonJobFailed } from './rke-addon-job-failed.ts';
import { rkeLoginFailed } from './rke-login-failed.ts';
import { rootDeviceUnknown } from './root-device-unknown.ts';
import { runtimeAmbiguous } from './runtime-ambiguous.ts';
import { runtimeNotRunning } from './runtime-not-running.ts';
import { storageClassMissing } from './storage-class-missing.ts';
import { vxlanPortTaken } from './vxlan-port-taken.ts';
import { webhookUnreachable } from './webhook-unreachable.ts';
import { wrongArchitecture } from './wrong-architecture.ts';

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

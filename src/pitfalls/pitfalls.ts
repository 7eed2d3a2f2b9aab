import { addonHostUnprepared } from './addons/addon-host-unprepared.ts';
import { addonRoleClash } from './addons/addon-role-clash.ts';
import { addonUntested } from './addons/addon-untested.ts';
import { addonUnusable } from './addons/addon-unusable.ts';
import { bridgeSingleNode } from './addons/bridge-single-node.ts';
import { calicoBgpDown } from './addons/calico-bgp-down.ts';
import { calicoTokenExpired } from './addons/calico-token-expired.ts';
import { chartUnusable } from './addons/chart-unusable.ts';
import { ciliumApiUnreachable } from './addons/cilium-api-unreachable.ts';
import { cniAgentDown } from './addons/cni-agent-down.ts';
import { cniBinaryMissing } from './addons/cni-binary-missing.ts';
import { cniBridgeStale } from './addons/cni-bridge-stale.ts';
import { cniInterfaceMissing } from './addons/cni-interface-missing.ts';
import { cniNotReady } from './addons/cni-not-ready.ts';
import { cniVersionIncompatible } from './addons/cni-version-incompatible.ts';
import { flannelPluginOverwrite } from './addons/flannel-plugin-overwrite.ts';
import { helmObjectForeign } from './addons/helm-object-foreign.ts';
import { helmReleaseStuck } from './addons/helm-release-stuck.ts';
import { ingressPortClash } from './addons/ingress-port-clash.ts';
import { ipsetIncompatible } from './addons/ipset-incompatible.ts';
import { manifestTooLarge } from './addons/manifest-too-large.ts';
import { nonStringYamlValue } from './addons/non-string-yaml-value.ts';
import { removedApiVersion } from './addons/removed-api-version.ts';
import { rkeAddonJobFailed } from './addons/rke-addon-job-failed.ts';
import { storageClassMissing } from './addons/storage-class-missing.ts';
import { webhookUnreachable } from './addons/webhook-unreachable.ts';
import { certificateExpired } from './cluster/certificate-expired.ts';
import { clusterAlreadyPresent } from './cluster/cluster-already-present.ts';
import { configFileMissing } from './cluster/config-file-missing.ts';
import { configUndermines } from './cluster/config-undermines.ts';
import { controlPlaneEndpointUnset } from './cluster/control-plane-endpoint-unset.ts';
import { controlPlaneNotRedundant } from './cluster/control-plane-not-redundant.ts';
import { criticalConfigMismatch } from './cluster/critical-config-mismatch.ts';
import { endOfLife } from './cluster/end-of-life.ts';
import { featureGateUnknown } from './cluster/feature-gate-unknown.ts';
import { flagUnknown } from './cluster/flag-unknown.ts';
import { joinTokenInvalid } from './cluster/join-token-invalid.ts';
import { kindNodeStopped } from './cluster/kind-node-stopped.ts';
import { kubeadmCertificatesGone } from './cluster/kubeadm-certificates-gone.ts';
import { kubeadmConfigOutdated } from './cluster/kubeadm-config-outdated.ts';
import { kubeadmVersionSkew } from './cluster/kubeadm-version-skew.ts';
import { kubeletCertificateSelfSigned } from './cluster/kubelet-certificate-self-signed.ts';
import { kubeletCheckpointStale } from './cluster/kubelet-checkpoint-stale.ts';
import { kubeletNotConfigured } from './cluster/kubelet-not-configured.ts';
import { nodeLabelReserved } from './cluster/node-label-reserved.ts';
import { nodeLayout } from './cluster/node-layout.ts';
import { nodeNameInvalid } from './cluster/node-name-invalid.ts';
import { nodePasswordRejected } from './cluster/node-password-rejected.ts';
import { nodeSettingsUnusable } from './cluster/node-settings-unusable.ts';
import { nodesFull } from './cluster/nodes-full.ts';
import { onlyControlPlanes } from './cluster/only-control-planes.ts';
import { releaseUnlisted } from './cluster/release-unlisted.ts';
import { tokenCaMismatch } from './cluster/token-ca-mismatch.ts';
import { x509SanMissing } from './cluster/x509-san-missing.ts';
import { datastoreFilesNewer } from './etcd/datastore-files-newer.ts';
import { etcdAddressChanged } from './etcd/etcd-address-changed.ts';
import { etcdClusterMismatch } from './etcd/etcd-cluster-mismatch.ts';
import { etcdDataDamaged } from './etcd/etcd-data-damaged.ts';
import { etcdDiskSlow } from './etcd/etcd-disk-slow.ts';
import { etcdMemberStale } from './etcd/etcd-member-stale.ts';
import { etcdNoQuorum } from './etcd/etcd-no-quorum.ts';
import { etcdQuotaFull } from './etcd/etcd-quota-full.ts';
import { cgroupControllerMissing } from './host/cgroup-controller-missing.ts';
import { cgroupDriverMismatch } from './host/cgroup-driver-mismatch.ts';
import { cgroupV1Refused } from './host/cgroup-v1-refused.ts';
import { cgroupV2OldKubelet } from './host/cgroup-v2-old-kubelet.ts';
import { clockSkew } from './host/clock-skew.ts';
import { containerOutOfMemory } from './host/container-out-of-memory.ts';
import { containerdConfigInvalid } from './host/containerd-config-invalid.ts';
import { containerdCriDisabled } from './host/containerd-cri-disabled.ts';
import { containerdVersionUnusable } from './host/containerd-version-unusable.ts';
import { cpuTooOld } from './host/cpu-too-old.ts';
import { dataFolderNoexec } from './host/data-folder-noexec.ts';
import { duplicateHostname } from './host/duplicate-hostname.ts';
import { duplicateMachineId } from './host/duplicate-machine-id.ts';
import { factUnread } from './host/fact-unread.ts';
import { fewCpus } from './host/few-cpus.ts';
import { hostUnknown } from './host/host-unknown.ts';
import { inotifyLimits } from './host/inotify-limits.ts';
import { kernelModulesMissing } from './host/kernel-modules-missing.ts';
import { kernelOptionMissing } from './host/kernel-option-missing.ts';
import { kernelTooOld } from './host/kernel-too-old.ts';
import { keyQuotaLow } from './host/key-quota-low.ts';
import { kindNodeNotBooting } from './host/kind-node-not-booting.ts';
import { kindRootlessDelegation } from './host/kind-rootless-delegation.ts';
import { kmsgMissing } from './host/kmsg-missing.ts';
import { leftoverFiles } from './host/leftover-files.ts';
import { lowDisk } from './host/low-disk.ts';
import { lowMemory } from './host/low-memory.ts';
import { memoryCgroupMissing } from './host/memory-cgroup-missing.ts';
import { mountNotShared } from './host/mount-not-shared.ts';
import { mountUnusable } from './host/mount-unusable.ts';
import { overlayUnsupported } from './host/overlay-unsupported.ts';
import { pidsLimitReached } from './host/pids-limit-reached.ts';
import { readOnlyUsr } from './host/read-only-usr.ts';
import { rootDeviceUnknown } from './host/root-device-unknown.ts';
import { runtimeAmbiguous } from './host/runtime-ambiguous.ts';
import { runtimeNotRunning } from './host/runtime-not-running.ts';
import { swapOn } from './host/swap-on.ts';
import { unsupportedHost } from './host/unsupported-host.ts';
import { artifactMissing } from './images/artifact-missing.ts';
import { imageNotFound } from './images/image-not-found.ts';
import { registryCaUntrusted } from './images/registry-ca-untrusted.ts';
import { registryLoginRefused } from './images/registry-login-refused.ts';
import { registryRateLimited } from './images/registry-rate-limited.ts';
import { registryUnreachable } from './images/registry-unreachable.ts';
import { registryWithoutTls } from './images/registry-without-tls.ts';
import { wrongArchitecture } from './images/wrong-architecture.ts';
import { addressInUse } from './network/address-in-use.ts';
import { addressNotOnHost } from './network/address-not-on-host.ts';
import { brNetfilterMissing } from './network/br-netfilter-missing.ts';
import { conntrackLimitDenied } from './network/conntrack-limit-denied.ts';
import { corednsLoop } from './network/coredns-loop.ts';
import { defaultRouteMissing } from './network/default-route-missing.ts';
import { dualStackUnusable } from './network/dual-stack-unusable.ts';
import { duplicateAddress } from './network/duplicate-address.ts';
import { endpointUnresolved } from './network/endpoint-unresolved.ts';
import { firewallBlocksApi } from './network/firewall-blocks-api.ts';
import { hostnameUnresolved } from './network/hostname-unresolved.ts';
import { ipForwardOff } from './network/ip-forward-off.ts';
import { iptablesBuggy } from './network/iptables-buggy.ts';
import { iptablesLegacyOnNftHost } from './network/iptables-legacy-on-nft-host.ts';
import { ipv6ForwardOff } from './network/ipv6-forward-off.ts';
import { kindKubeletAddress } from './network/kind-kubelet-address.ts';
import { networkManagerInterferes } from './network/network-manager-interferes.ts';
import { networkOverlap } from './network/network-overlap.ts';
import { nmCloudSetup } from './network/nm-cloud-setup.ts';
import { nodeAddressMissing } from './network/node-address-missing.ts';
import { podAddressesExhausted } from './network/pod-addresses-exhausted.ts';
import { podCidrMismatch } from './network/pod-cidr-mismatch.ts';
import { podCidrNotAssigned } from './network/pod-cidr-not-assigned.ts';
import { portBlocked } from './network/port-blocked.ts';
import { portInUse } from './network/port-in-use.ts';
import { proxyBypassed } from './network/proxy-bypassed.ts';
import { rkeAddressUnused } from './network/rke-address-unused.ts';
import { vxlanPortTaken } from './network/vxlan-port-taken.ts';
import type { Pitfall } from './pitfall.ts';
import { apparmorParserMissing } from './security/apparmor-parser-missing.ts';
import { apparmorProfileMissing } from './security/apparmor-profile-missing.ts';
import { apparmorSignalDenied } from './security/apparmor-signal-denied.ts';
import { cisHostUnprepared } from './security/cis-host-unprepared.ts';
import { imageRunsAsRoot } from './security/image-runs-as-root.ts';
import { kubeadmSelinuxDenied } from './security/kubeadm-selinux-denied.ts';
import { podsecurityViolation } from './security/podsecurity-violation.ts';
import { privilegedPortRefused } from './security/privileged-port-refused.ts';
import { pspNoUsablePolicy } from './security/psp-no-usable-policy.ts';
import { selinuxCniDirs } from './security/selinux-cni-dirs.ts';
import { selinuxLocalPath } from './security/selinux-local-path.ts';
import { selinuxPolicyRpmMissing } from './security/selinux-policy-rpm-missing.ts';
import { selinuxReferencePolicy } from './security/selinux-reference-policy.ts';
import { selinuxUnused } from './security/selinux-unused.ts';
import { selinuxXtablesLock } from './security/selinux-xtables-lock.ts';
import { userNamespacesOff } from './security/user-namespaces-off.ts';
import { dockerNotEnabled } from './tools/docker-not-enabled.ts';
import { dockerSocketPermission } from './tools/docker-socket-permission.ts';
import { engineMissing } from './tools/engine-missing.ts';
import { kindDockerInit } from './tools/kind-docker-init.ts';
import { kindReleaseMismatch } from './tools/kind-release-mismatch.ts';
import { kubeadmPackagesUnavailable } from './tools/kubeadm-packages-unavailable.ts';
import { kubeconfigMissing } from './tools/kubeconfig-missing.ts';
import { kubeconfigStale } from './tools/kubeconfig-stale.ts';
import { kubeconfigUnreadable } from './tools/kubeconfig-unreadable.ts';
import { kubectlTooOld } from './tools/kubectl-too-old.ts';
import { notRoot } from './tools/not-root.ts';
import { packageKeyExpired } from './tools/package-key-expired.ts';
import { packageRepositoryRetired } from './tools/package-repository-retired.ts';
import { packageSignatureRefused } from './tools/package-signature-refused.ts';
import { programMissing } from './tools/program-missing.ts';
import { rkeKeyIgnored } from './tools/rke-key-ignored.ts';
import { rkeLoginFailed } from './tools/rke-login-failed.ts';
import { rkeReleaseMismatch } from './tools/rke-release-mismatch.ts';
import { rkeRootLogin } from './tools/rke-root-login.ts';
import { rkeTerraformDiffers } from './tools/rke-terraform-differs.ts';
import { rkeUnsupportedDocker } from './tools/rke-unsupported-docker.ts';
import { toolMissing } from './tools/tool-missing.ts';

/**
 * Findings come in this order, remedies are applied in it, and their host steps run in it.
 * So a remedy that adds an init container comes before the one that labels all init containers, and the AppArmor
 * parser comes before the profile.
 */
export const PITFALLS: readonly Pitfall[] = [
  nodeLayout,
  unsupportedHost,
  addonUnusable,
  chartUnusable,
  mountUnusable,
  nodeSettingsUnusable,
  clusterAlreadyPresent,
  leftoverFiles,
  duplicateAddress,
  duplicateHostname,
  duplicateMachineId,
  clockSkew,
  engineMissing,
  dockerSocketPermission,
  toolMissing,
  kubeadmPackagesUnavailable,
  proxyBypassed,
  artifactMissing,
  kindReleaseMismatch,
  kindKubeletAddress,
  kindRootlessDelegation,
  rkeReleaseMismatch,
  rkeUnsupportedDocker,
  rkeRootLogin,
  rkeAddressUnused,
  rkeKeyIgnored,
  rkeTerraformDiffers,
  dockerNotEnabled,
  kernelTooOld,
  kernelOptionMissing,
  userNamespacesOff,
  keyQuotaLow,
  programMissing,
  iptablesBuggy,
  iptablesLegacyOnNftHost,
  configUndermines,
  configFileMissing,
  criticalConfigMismatch,
  joinTokenInvalid,
  tokenCaMismatch,
  nodePasswordRejected,
  x509SanMissing,
  lowMemory,
  fewCpus,
  lowDisk,
  portInUse,
  portBlocked,
  nodeAddressMissing,
  addressNotOnHost,
  defaultRouteMissing,
  corednsLoop,
  hostnameUnresolved,
  endpointUnresolved,
  controlPlaneNotRedundant,
  networkOverlap,
  dualStackUnusable,
  addressInUse,
  podCidrNotAssigned,
  cgroupV1Refused,
  cgroupV2OldKubelet,
  memoryCgroupMissing,
  cgroupControllerMissing,
  cgroupDriverMismatch,
  containerdCriDisabled,
  swapOn,
  bridgeSingleNode,
  cniBinaryMissing,
  flannelPluginOverwrite,
  selinuxXtablesLock,
  selinuxCniDirs,
  selinuxPolicyRpmMissing,
  selinuxUnused,
  selinuxLocalPath,
  kubeadmSelinuxDenied,
  selinuxReferencePolicy,
  apparmorParserMissing,
  apparmorSignalDenied,
  hostUnknown,
  factUnread,
  readOnlyUsr,
  kernelModulesMissing,
  brNetfilterMissing,
  ipForwardOff,
  ipv6ForwardOff,
  inotifyLimits,
  firewallBlocksApi,
  networkManagerInterferes,
  nmCloudSetup,
  cisHostUnprepared,
  addonHostUnprepared,
  ingressPortClash,
  addonRoleClash,
  removedApiVersion,
  nonStringYamlValue,
  podsecurityViolation,
  pspNoUsablePolicy,
  registryUnreachable,
  registryCaUntrusted,
  releaseUnlisted,
  addonUntested,
  endOfLife,

  // These have no remedy, so they are in alphabetical order.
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

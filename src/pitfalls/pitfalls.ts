import { addonUntested } from './addon-untested.ts';
import { addressNotOnHost } from './address-not-on-host.ts';
import { apparmorParserMissing } from './apparmor-parser-missing.ts';
import { apparmorSignalDenied } from './apparmor-signal-denied.ts';
import { artifactMissing } from './artifact-missing.ts';
import { brNetfilterMissing } from './br-netfilter-missing.ts';
import { bridgeSingleNode } from './bridge-single-node.ts';
import { cgroupControllerMissing } from './cgroup-controller-missing.ts';
import { cgroupDriverMismatch } from './cgroup-driver-mismatch.ts';
import { cgroupV1Refused } from './cgroup-v1-refused.ts';
import { cgroupV2OldKubelet } from './cgroup-v2-old-kubelet.ts';
import { cisHostUnprepared } from './cis-host-unprepared.ts';
import { clockSkew } from './clock-skew.ts';
import { clusterAlreadyPresent } from './cluster-already-present.ts';
import { cniBinaryMissing } from './cni-binary-missing.ts';
import { configUndermines } from './config-undermines.ts';
import { containerdCriDisabled } from './containerd-cri-disabled.ts';
import { controlPlaneNotRedundant } from './control-plane-not-redundant.ts';
import { corednsLoop } from './coredns-loop.ts';
import { criticalConfigMismatch } from './critical-config-mismatch.ts';
import { defaultRouteMissing } from './default-route-missing.ts';
import { dockerNotEnabled } from './docker-not-enabled.ts';
import { dockerSocketPermission } from './docker-socket-permission.ts';
import { duplicateAddress } from './duplicate-address.ts';
import { duplicateHostname } from './duplicate-hostname.ts';
import { duplicateMachineId } from './duplicate-machine-id.ts';
import { endOfLife } from './end-of-life.ts';
import { endpointUnresolved } from './endpoint-unresolved.ts';
import { engineMissing } from './engine-missing.ts';
import { factUnread } from './fact-unread.ts';
import { fewCpus } from './few-cpus.ts';
import { firewallBlocksApi } from './firewall-blocks-api.ts';
import { flannelPluginOverwrite } from './flannel-plugin-overwrite.ts';
import { hostUnknown } from './host-unknown.ts';
import { hostnameUnresolved } from './hostname-unresolved.ts';
import { ingressPortClash } from './ingress-port-clash.ts';
import { inotifyLimits } from './inotify-limits.ts';
import { ipForwardOff } from './ip-forward-off.ts';
import { iptablesBuggy } from './iptables-buggy.ts';
import { iptablesLegacyOnNftHost } from './iptables-legacy-on-nft-host.ts';
import { joinTokenInvalid } from './join-token-invalid.ts';
import { kernelModulesMissing } from './kernel-modules-missing.ts';
import { kernelOptionMissing } from './kernel-option-missing.ts';
import { kernelTooOld } from './kernel-too-old.ts';
import { keyQuotaLow } from './key-quota-low.ts';
import { kindKubeletAddress } from './kind-kubelet-address.ts';
import { kindReleaseMismatch } from './kind-release-mismatch.ts';
import { kindRootlessDelegation } from './kind-rootless-delegation.ts';
import { kubeadmPackagesUnavailable } from './kubeadm-packages-unavailable.ts';
import { kubeadmSelinuxDenied } from './kubeadm-selinux-denied.ts';
import { leftoverFiles } from './leftover-files.ts';
import { lowDisk } from './low-disk.ts';
import { lowMemory } from './low-memory.ts';
import { memoryCgroupMissing } from './memory-cgroup-missing.ts';
import { networkManagerInterferes } from './network-manager-interferes.ts';
import { networkOverlap } from './network-overlap.ts';
import { nmCloudSetup } from './nm-cloud-setup.ts';
import { nodeAddressMissing } from './node-address-missing.ts';
import { nodeLayout } from './node-layout.ts';
import { nodePasswordRejected } from './node-password-rejected.ts';
import { nonStringYamlValue } from './non-string-yaml-value.ts';
import type { Pitfall } from './pitfall.ts';
import { podCidrNotAssigned } from './pod-cidr-not-assigned.ts';
import { podsecurityViolation } from './podsecurity-violation.ts';
import { portBlocked } from './port-blocked.ts';
import { portInUse } from './port-in-use.ts';
import { programMissing } from './program-missing.ts';
import { proxyBypassed } from './proxy-bypassed.ts';
import { pspNoUsablePolicy } from './psp-no-usable-policy.ts';
import { readOnlyUsr } from './read-only-usr.ts';
import { RECOGNISED } from './recognised.ts';
import { registryCaUntrusted } from './registry-ca-untrusted.ts';
import { registryUnreachable } from './registry-unreachable.ts';
import { releaseUnlisted } from './release-unlisted.ts';
import { removedApiVersion } from './removed-api-version.ts';
import { rkeAddressUnused } from './rke-address-unused.ts';
import { rkeKeyIgnored } from './rke-key-ignored.ts';
import { rkeReleaseMismatch } from './rke-release-mismatch.ts';
import { rkeRootLogin } from './rke-root-login.ts';
import { rkeTerraformDiffers } from './rke-terraform-differs.ts';
import { rkeUnsupportedDocker } from './rke-unsupported-docker.ts';
import { selinuxCniDirs } from './selinux-cni-dirs.ts';
import { selinuxLocalPath } from './selinux-local-path.ts';
import { selinuxPolicyRpmMissing } from './selinux-policy-rpm-missing.ts';
import { selinuxReferencePolicy } from './selinux-reference-policy.ts';
import { selinuxUnused } from './selinux-unused.ts';
import { selinuxXtablesLock } from './selinux-xtables-lock.ts';
import { swapOn } from './swap-on.ts';
import { tokenCaMismatch } from './token-ca-mismatch.ts';
import { toolMissing } from './tool-missing.ts';
import { unsupportedHost } from './unsupported-host.ts';
import { userNamespacesOff } from './user-namespaces-off.ts';
import { x509SanMissing } from './x509-san-missing.ts';

/**
 * Remedies are applied in this order, and their host steps run in it. So what adds an init container comes before
 * what labels them all, and the AppArmor parser before the profile.
 */
export const PITFALLS: readonly Pitfall[] = [
  nodeLayout,
  unsupportedHost,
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
  inotifyLimits,
  firewallBlocksApi,
  networkManagerInterferes,
  nmCloudSetup,
  cisHostUnprepared,
  ingressPortClash,
  removedApiVersion,
  nonStringYamlValue,
  podsecurityViolation,
  pspNoUsablePolicy,
  registryUnreachable,
  registryCaUntrusted,
  releaseUnlisted,
  addonUntested,
  endOfLife,
  ...RECOGNISED,
];

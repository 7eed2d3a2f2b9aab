import { parseMinorTable } from './flags.ts';
import type { Minor } from './types.ts';

export interface FeatureGate {
  /** The first minor that rejects the gate's name. This and `lockedIn` are infinite if no such minor is known. */
  removedIn: Minor;
  /** The first minor that accepts only `finalValue`. */
  lockedIn: Minor;
  /** Whether the feature is on once the gate is locked or removed. */
  finalValue: boolean;
}

/**
 * Each minor is followed by the gates that it removed, and `kept` by gates that are locked but not removed. `!` marks a
 * gate whose final value is false, and `@` the minor that locks it.
 * From the feature gate pages of kubernetes/website (1.35) and, where they differ and for 1.36, from gardener/gardener
 * `pkg/utils/validation/features`. Removals and locks up to 1.30 are checked against kube-apiserver 1.17, 1.18, 1.20 to 1.25,
 * 1.29 and 1.30. 1.37's are from skyhook-io/radar `pkg/upgradereadiness`; 1.38's are not known.
 */
const COMPONENT_GATES = `
  9: !AffinityInAnnotations
  10: AllowExtTrafficLocalEndpoints
  11: !KubeletConfigFile !PVCProtection ReadOnlyAPIDataVolumes
  12: !Accelerators !DynamicProvisioningScheduling
  13: DynamicVolumeProvisioning
  15: !Initializers MountPropagation
  16: CSIPersistentVolume CustomPodDNS !DebugContainers !ExperimentalCriticalPodAnnotation HugePages
    KubeletPluginsWatcher PodReadinessGates VolumeScheduling
  17: EnableAggregatedDiscoveryTimeout !EnableEquivalenceClassCache GCERegionalPersistentDisk !MountContainers
    PersistentLocalVolumes !RequestManagement
  18: CustomResourceDefaulting@17 CustomResourcePublishOpenAPI@17 CustomResourceSubresources@17
    CustomResourceValidation@17 CustomResourceWebhookConversion@17 PodPriority@17 ResourceQuotaScopeSelectors@17
    ScheduleDaemonSetPods@17 TaintNodesByCondition@17
  19: !DynamicAuditing PodShareProcessNamespace@17 !ResourceLimitsPriorityFunction VolumeSubpathEnvExpansion@17
  20: ServiceLoadBalancerFinalizer@17 SupportIPVSProxyMode TaintBasedEvictions@18
  21: AttachVolumeLimit@17 BlockVolume@18 CSIBlockVolume@18 CSIDriverRegistry@18 !CSIMigrationAWSComplete
    !CSIMigrationAzureDiskComplete !CSIMigrationAzureFileComplete !CSIMigrationGCEComplete
    !CSIMigrationOpenStackComplete CSINodeInfo@17 EvenPodsSpread@20 !HyperVContainer RotateKubeletClientCertificate@20
    TokenRequest@20 TokenRequestProjection@20 VolumePVCDataSource@18 WindowsGMSA@18 WindowsRunAsUserName@18
  22: !BalanceAttachedNodeVolumes CRIContainerLogRotation@21 !CSIMigrationvSphereComplete
    ExternalPolicyForExternalIP@20 !LegacyNodeRoleBehavior@21 NodeDisruptionExclusion@21 RootCAConfigMap@21
    RunAsGroup@21 SCTPSupport@20 ServiceAppProtocol@20 ServiceNodeExclusion@21 !ServiceTopology
    VolumeSnapshotDataSource@20
  23: AllowInsecureBackendProxy@21 BoundServiceAccountTokenVolume@22 CronJobControllerV2@22 NodeLease@17
    ServiceAccountIssuerDiscovery@21 StartupProbe@20 SupportNodePidsLimit@20 SupportPodPidsLimit@20 Sysctls@21
  24: HugePageStorageMediumSize@22 ImmutableEphemeralVolumes@21 NamespaceDefaultLabelName@22 RuntimeClass@20
    SetHostnameAsFQDN@22 !StreamingProxyRedirects ValidateProxyRedirects WarningHeaders@22
  25: CSIServiceAccountToken@22 CSIVolumeFSGroupPolicy@23 ConfigurableFSGroupPolicy@23 EndpointSlice@21
    EndpointSliceNodeName@21 EndpointSliceProxying@22 GenericEphemeralVolume@23 IPv6DualStack@23
    IngressClassNamespacedParams@23 PodDisruptionBudget@21 SelectorIndex@20 StorageObjectInUseProtection@23
    TTLAfterFinished@23 VolumeSubpath@23 WindowsEndpointSliceProxying@22
  26: CSIMigrationOpenStack@24 CSRDuration@24 DefaultPodTopologySpread@24 !DynamicKubeletConfig IndexedJob@24
    NonPreemptingPriority@24 PodAffinityNamespaceSelector@24 PodOverhead@24 PreferNominatedNode@24
    ServiceLBNodePortControl@24 ServiceLoadBalancerClass@24 SuspendJob@24
  27: CSIInlineVolume@25 CSIMigration@25 CSIMigrationAWS@25 CSIMigrationAzureDisk@25
    ControllerManagerLeaderMigration@24 DaemonSetUpdateSurge@25 EphemeralContainers@25 ExpandCSIVolumes
    ExpandInUsePersistentVolumes ExpandPersistentVolumes IdentifyPodOS@25 LocalStorageCapacityIsolation@25
    NetworkPolicyEndPort@25 StatefulSetMinReadySeconds@25
  28: AdvancedAuditing@27 CSIMigrationGCE@25 CSIStorageCapacity@24 DelegateFSGroupToCSIDriver@26 DevicePlugins@26
    DisableAcceleratorUsageMetrics@25 DryRun@26 EndpointSliceTerminatingCondition@26 KubeletCredentialProviders@26
    MixedProtocolLBService@26 !NetworkPolicyStatus !PodHasNetworkCondition PodSecurity@25 ServiceIPStaticSubrange@26
    ServiceInternalTrafficPolicy@26 !UserNamespacesStatelessPodsSupport WindowsHostProcessContainers@26
  29: CSIMigrationvSphere@27 CronJobTimeZone@27 DownwardAPIHugePages@27 GRPCContainerProbe@27
    JobMutableNodeSchedulingDirectives@27 JobTrackingWithFinalizers@26 LegacyServiceAccountTokenNoAutoGeneration@27
    !MultiCIDRRangeAllocator OpenAPIV3@27 ProbeTerminationGracePeriod@28 RetroactiveDefaultStorageClass@28
    SeccompDefault@27 TopologyManager@27
  30: APISelfSubjectReview@28 CSIMigrationAzureFile@27 ExpandedDNSConfig@28
    !ExperimentalHostUserNamespaceDefaulting@28 IPTablesOwnershipCleanup@28 KubeletPodResources@28
    KubeletPodResourcesGetAllocatable@28 LegacyServiceAccountTokenTracking@28 MinimizeIPTablesRestore@28
    ProxyTerminatingEndpoints@28 RemoveSelfLink@24 !SecurityContextDeny
  31: APIPriorityAndFairness@29 !CSIMigrationRBD CSINodeExpandSecret@29 ConsistentHTTPGetHandlers@30
    CustomResourceValidationExpressions@29 !DefaultHostNetworkHostPortsInPodTemplates !InTreePluginAWSUnregister
    !InTreePluginAzureDiskUnregister !InTreePluginAzureFileUnregister !InTreePluginGCEUnregister
    !InTreePluginOpenStackUnregister !InTreePluginRBDUnregister !InTreePluginvSphereUnregister JobReadyPods@29
    ReadWriteOncePod@29 ServiceNodePortStaticSubrange@29 SkipReadOnlyValidationGCE
  32: CloudDualStackNodeIPs@30 !DRAControlPlaneController HPAContainerMetrics@30 KMSv2@29 KMSv2KDF@29
    LegacyServiceAccountTokenCleanUp@30 MinDomainsInPodTopologySpread@30 NewVolumeManagerReconstruction@30
    NodeOutOfServiceVolumeDetach@28 PodHostIPs@30 ServerSideApply@29 ServerSideFieldValidation@27
    StableLoadBalancerNodeSet@30 ValidatingAdmissionPolicy@30 ZeroLimitedNominalConcurrencyShares@30
  33: APIListChunking@29 AdmissionWebhookMatchConditions@30 AggregatedDiscoveryEndpoint@30 AppArmor@31
    AppArmorFields@31 CPUManager@26 DisableCloudProviders@31 DisableKubeletCloudCredentialProviders@31
    EfficientWatchResumption@24 JobPodFailurePolicy@31 KubeProxyDrainingTerminatingNodes@31
    PDBUnhealthyPodEvictionPolicy@31 PersistentVolumeLastPhaseTransitionTime@31 RemainingItemCount@29
    !VolumeCapacityPriority WatchBookmark@17
  34: DevicePluginCDIDevices@31 ElasticIndexedJob@31 !LegacySidecarContainers PodDisruptionConditions@31
    StatefulSetStartOrdinal@31
  35: !AllowServiceLBStatusOnNonLB@32 ComponentSLIs@32 CronJobsScheduledAnnotation@32 LoadBalancerIPMode@32
    PodIndexLabel@32 ProbeHostPodSecurityStandards@34 SizeMemoryBackedVolumes@32 StatefulSetAutoDeletePVC@32
    StrictCostEnforcementForVAP@32 StrictCostEnforcementForWebhooks@32 !UserNamespacesPodSecurityStandards
  36: CSIMigrationPortworx@33 HonorPVReclaimPolicy@33 !InPlacePodVerticalScalingAllocatedStatus
    !InTreePluginPortworxUnregister MemoryManager@32 ServiceTrafficDistribution@33
    StructuredAuthorizationConfiguration@32 TopologyAwareHints@33 !WatchFromStorageWithoutResourceVersion@33
  37: APIServerTracing@34 AnonymousAuthConfigurableEndpoints@34 AnyVolumeDataSource@33 AuthorizeNodeWithSelectors@34
    AuthorizeWithSelectors@34 BtreeWatchCache@33 ConsistentListFromCache@34 !GangScheduling JobBackoffLimitPerIndex@33
    JobPodReplacementPolicy@34 JobSuccessPolicy@33 LogarithmicScaleDown@31 OrderedNamespaceDeletion@34
    PodLifecycleSleepAction@34 PodLifecycleSleepActionAllowZero@34 PreventStaticPodAPIReferences
    RelaxedDNSSearchValidation@34 ResilientWatchCacheInitialization@34 RetryGenerateName@32 SchedulerQueueingHints@34
    SidecarContainers@33 StreamingCollectionEncodingToJSON@34 StreamingCollectionEncodingToProtobuf@34
    StructuredAuthenticationConfiguration@34 !WorkloadAwarePreemption
  kept: AggregatedDiscoveryRemoveBetaType@35 !AllowOverwriteTerminationGracePeriodSeconds@35
    CPUManagerPolicyOptions@33 CRDValidationRatcheting@33 CSIServiceAccountTokenSecrets@36
    CustomResourceFieldSelectors@32 DRAAdminAccess@36 DeclarativeValidation@36 DisableAllocatorDualWrite@35
    DisableNodeKubeProxyVersion@36 DynamicResourceAllocation@35 ExecProbeTimeout@35
    ExternalServiceAccountTokenSigner@36 !GitRepoVolumeDriver@36 ImageMaximumGCAge@35 ImageVolume@36
    InPlacePodVerticalScaling@35 JobManagedBy@35 KubeletCgroupDriverFromCRI@34 KubeletFineGrainedAuthz@36
    KubeletPSI@36 KubeletPodResourcesDynamicResources@36 KubeletPodResourcesGet@36 KubeletTracing@34
    MatchLabelKeysInPodAffinity@33 MultiCIDRServiceAllocator@34 MutableCSINodeAllocatableCount@36 NFTablesProxyMode@33
    NodeInclusionPolicyInPodTopologySpread@33 NodeLogQuery@36 NodeSwap@34 PodObservedGenerationTracking@35
    PodSchedulingReadiness@30 PreferSameTrafficDistribution@35 ProcMountType@36 RecoverVolumeExpansionFailure@34
    RecursiveReadOnlyMounts@33 RelaxedEnvironmentVariableValidation@34 SELinuxChangePolicy@36
    !SeparateCacheWatchRPC@36 SeparateTaintEvictionController@34 ServiceAccountTokenJTI@32
    ServiceAccountTokenNodeBinding@33 ServiceAccountTokenNodeBindingValidation@32 ServiceAccountTokenPodNodeInfo@32
    SupplementalGroupsPolicy@35 SystemdWatchdog@35 TopologyManagerPolicyOptions@32 UserNamespacesSupport@36
    VolumeAttributesClass@36 WinDSR@34 WinOverlay@34
`;

/** kubeadm's own gates. From kubernetes/website `kubeadm-init.md`; 1.37's as above. */
const KUBEADM_GATES = `
  24: IPv6DualStack@23
  26: UnversionedKubeletConfigMap@25
  31: !UpgradeAddonsBeforeControlPlane
  33: EtcdLearnerMode@32
  35: WaitForAllControlPlaneComponents@34
  37: NodeLocalCRISocket !PublicKeysECDSA
`;

function makeGateLookup(table: string): (name: string) => FeatureGate | undefined {
  let gates: Map<string, FeatureGate> | undefined;
  return (name) => {
    gates ??= new Map(
      [...parseMinorTable(table)].map(([word, removedIn]) => {
        const [gateName = '', locked] = word.replace('!', '').split('@');
        return [
          gateName,
          { removedIn, lockedIn: Number(locked ?? Number.POSITIVE_INFINITY), finalValue: !word.startsWith('!') },
        ];
      }),
    );
    return gates.get(name);
  };
}

export const findFeatureGate = makeGateLookup(COMPONENT_GATES);
export const findKubeadmGate = makeGateLookup(KUBEADM_GATES);

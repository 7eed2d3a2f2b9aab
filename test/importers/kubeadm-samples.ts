import { stringify } from 'yaml';

export const TOKEN = 'abc123.0123456789abcdef';
export const API_VERSIONS = ['v1beta1', 'v1beta2', 'v1beta3', 'v1beta4'];

/** Builds the config of a control plane and a worker, as that version of kubeadm's API has it. */
export function buildKubeadmConfig(version: string, kubernetesVersion: string | undefined) {
  const apiVersion = `kubeadm.k8s.io/${version}`;
  const isV1beta4 = version === 'v1beta4';
  const toArgs = (args: object) => (isV1beta4 ? Object.entries(args).map(([name, value]) => ({ name, value })) : args);
  const documents = [
    {
      apiVersion,
      kind: 'InitConfiguration',
      bootstrapTokens: [{ token: TOKEN, ttl: '24h0m0s' }],
      localAPIEndpoint: { advertiseAddress: '192.0.2.1', bindPort: 6443 },
      nodeRegistration: { name: 'a', criSocket: '/var/run/dockershim.sock', taints: [] },
      ...(isV1beta4 && { timeouts: { controlPlaneComponentHealthCheck: '8m0s' } }),
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      clusterName: 'prod',
      kubernetesVersion,
      controlPlaneEndpoint: 'api.example.com:6443',
      networking: { podSubnet: '10.1.0.0/16', dnsDomain: 'cluster.local' },
      apiServer: {
        certSANs: ['k.example.com'],
        extraArgs: toArgs({ 'audit-log-maxage': '30', 'oidc-client-secret': TOKEN, 'insecure-port': '0' }),
        ...(!isV1beta4 && { timeoutForControlPlane: '8m0s' }),
      },
      scheduler: {},
      ...(version < 'v1beta3' && { dns: { type: 'CoreDNS' } }),
    },
    {
      apiVersion,
      kind: 'JoinConfiguration',
      discovery: { bootstrapToken: { apiServerEndpoint: 'api.example.com:6443', token: TOKEN } },
      nodeRegistration: {
        name: 'b',
        kubeletExtraArgs: toArgs({ 'node-ip': '192.0.2.2', 'node-labels': 'a=b' }),
        taints: [{ key: 'gpu', effect: 'NoSchedule' }],
      },
    },
    {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      cgroupDriver: 'cgroupfs',
      maxPods: 50,
    },
    {
      apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
      kind: 'KubeProxyConfiguration',
      mode: 'ipvs',
      udpIdleTimeout: '1s',
    },
  ];
  return documents.map((document) => stringify(document)).join('---\n');
}

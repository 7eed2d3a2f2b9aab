export const SPEC = `# Our edge cluster
name: edge
distro: k3s
kubernetes: "1.30"
podSecurity: baseline
nodes:
  - name: a
    host: admin@a.example.com
    os: rocky-9
config:
  node-label:
    - site=north
`;

export const KIND_SPEC = 'distro: kind\nkubernetes: "1.33"\nnodes: [{ name: a, host: local, os: ubuntu-24.04 }]\n';

export const K3S_CONFIG = `write-kubeconfig-mode: "0644"
tls-san:
  - k8s.example.com
token: made-up-token
`;

export const DEPLOYMENT = `# The shop
apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: "nginx:1.19"
          securityContext:
            privileged: true
`;

export const INGRESS = `apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: web
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            backend: { serviceName: web, servicePort: 80 } # the shop
`;

export const OS_RELEASE = 'NAME="Fedora Linux"\nID=fedora\nVERSION_ID=42\nVARIANT_ID=coreos\n';

export const FACTS = `{
  "arch": "arm64",
  "os": { "id": "fedora", "versionId": "42", "family": "redhat", "variant": "coreos" },
  "selinux": { "mode": "enforcing" }
}
`;

/** Builds YAML in which each anchor refers to the previous one nine times. */
export function buildAliasBomb(seed: string, levels: number) {
  const level = (n: number) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]\n`;
  return `k0: &k0 ${seed}\n${Array.from({ length: levels }, (_, n) => level(n)).join('')}`;
}

export const FULL_SPEC = `${SPEC}  data-dir: /srv/k3s
  kubelet-arg: [max-pods=200]
network: { podCidr: 10.52.0.0/16 }
api: { endpoint: k8s.example.com, sans: [a.example.com] }
proxy: { url: "http://proxy.example.com:3128", credentials: { variable: LOGIN }, noProxy: [.example.com] }
mirrors:
  docker.io: https://mirror.example.com
manifests: [apps/]
timeouts: { step: 10m }
`;

export const KIND_CONFIG = `kind: Cluster
apiVersion: kind.sigs.k8s.io/v1alpha3
networking:
  podSubnet: 10.52.0.0/16
nodes:
  - role: control-plane
    image: kindest/node:v1.19.16
    extraPortMappings:
      - { containerPort: 80, hostPort: 8080 }
    kubeadmConfigPatches:
      - |
        apiVersion: kubeadm.k8s.io/v1beta2
        kind: ClusterConfiguration
        apiServer:
          extraArgs:
            enable-admission-plugins: NodeRestriction,PodSecurityPolicy
  - role: worker
`;

export const RKE_CONFIG = `cluster_name: shop
kubernetes_version: v1.20.15-rancher2-2
nodes:
  - address: 192.0.2.10
    user: core
    port: 2222
    role: [controlplane, etcd, worker]
    labels: { site: north }
network:
  plugin: flannel
  options: { flannel_iface: eth1 }
services:
  kube-api:
    pod_security_policy: true
    extra_args: { feature-gates: TTLAfterFinished=true }
  kubelet:
    extra_binds: ["/srv:/srv"]
private_registries:
  - { url: registry.example.com, is_default: true }
`;

export const KUBEADM_CONFIG = `apiVersion: kubeadm.k8s.io/v1beta2
kind: ClusterConfiguration
useHyperKubeImage: false
dns: { type: CoreDNS }
apiServer:
  timeoutForControlPlane: 4m0s
  extraArgs:
    insecure-port: "0"
    audit-log-path: /var/log/audit.log
`;

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples have variables in this syntax
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/model/errors.ts';
import { planImport } from '../../src/operations/import.ts';
import { arbitraryDamage, buildFuzzOptions } from '../cli/bad-input/damage.ts';
import { HCL_FILES } from './hcl-samples.ts';
import { buildKubeadmConfig } from './kubeadm-samples.ts';

const NODES = [{ address: '192.0.2.1', role: ['controlplane', 'etcd'], taints: [{ key: 'a' }] }];
const ARGUMENTS = { nodes: NODES, services: [{ kube_api: [{ extra_args: { v: '2' } }] }], cluster_yaml: 'dns: {}' };
const RESOURCE = { type: 'rke_cluster', name: 'a', instances: [{ attributes: ARGUMENTS }] };

test.each([
  ['kubeadm config', buildKubeadmConfig('v1beta3', 'v1.34.2')],
  ['state', JSON.stringify({ terraform_version: '1.5.7', resources: [RESOURCE] }, null, 1)],
  [
    'Terraform configuration',
    `${HCL_FILES['variables.tf']}resource "rke_cluster" "a" {
  cluster_name = "a-\${var.n}"
  dynamic "nodes" {
    for_each = { for node in var.nodes : node.name => node }
    content {
      address = cidrhost("192.0.2.0/24", nodes.value.size)
      role = var.on ? ["controlplane", "etcd"] : vm.a[*].role
      labels = merge({ a = "b" }, { c = vm.a.zone })
    }
  }
}`,
  ],
  [
    'script',
    `#!/bin/sh
IP=$(hostname -i)
cat > /etc/rancher/k3s/config.yaml <<EOF
tls-san: [a.example.com, $IP]
EOF
curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION=v1.34.9+k3s1 HTTP_PROXY=http://p:1 sh -s - \\
  --node-name a --disable traefik \\
  --kubelet-arg v=2
for n in 1 2; do ssh "w$n" "K3S_URL=https://a:6443 k3s agent --node-label n=$n"; done`,
  ],
  [
    'k3d config',
    `apiVersion: k3d.io/v1alpha5
kind: Simple
metadata:
  name: a
agents: 1
image: rancher/k3s:v1.34.9-k3s1
registries:
  config: |
    mirrors: {docker.io: {endpoint: [m.example.com]}}
options:
  k3s:
    extraArgs:
      - arg: --disable=traefik
        nodeFilters: ["server:0"]`,
  ],
])('a damaged %s is refused with a message, or imported without a trace of an unknown value', (_, sample) => {
  const property = fc.property(arbitraryDamage, (damage) => {
    try {
      const { result } = planImport('-', {}, Buffer.from(damage(sample)));
      expect(JSON.stringify(result)).not.toMatch(/\ue000[\da-f]*\ue001/);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  expect(planImport('-', {}, Buffer.from(sample)).result.spec.nodes).not.toEqual([]);
  fc.assert(property, buildFuzzOptions(150));
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples have variables in this syntax
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { buildValidPlan } from '../support/plans.ts';
import { getSharedPath } from '../support/shared-data.ts';
import { importFiles, SECRET } from './support.ts';

const NODE = 'nodes {\n address = "192.0.2.1"\n user = "ops"\n role = ["controlplane", "etcd", "worker"]\n}';
const cluster = (body: string) => `resource "rke_cluster" "main" {\n${body}\n}\n`;
const PEM = `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----\n`;

const CASE_1 = `
variable "workers" { default = ["192.0.2.11"] }
resource "rke_cluster" "cluster" {
  kubernetes_version = "v1.20.8-rancher1-1"
  nodes {
    address = "192.0.2.10"
    user    = "core"
    role    = ["controlplane", "etcd", "worker"]
  }
  dynamic "nodes" {
    for_each = var.workers
    content {
      address = nodes.value
      user    = "core"
      role    = ["worker"]
    }
  }
  network {
    plugin  = "flannel"
    options = { flannel_backend_type = "vxlan" }
  }
  ingress { provider = "none" }
  services {
    kube_controller {
      cluster_cidr = "10.42.0.0/16"
      extra_args   = { flex-volume-plugin-dir = "/opt/kubernetes/kubelet-plugins/volume/exec/" }
    }
    kubelet { cluster_dns_server = "10.43.0.10" }
  }
  upgrade_strategy {
    drain                  = true
    max_unavailable_worker = "20%"
  }
}`;

describe('a configuration', () => {
  it.for(['rke', 'rke2'])('gives the same %s spec as the cluster.yml of the same cluster', (distro, context) => {
    const yaml = readFileSync(getSharedPath(context, 'cases/rke-cluster.yml'), 'utf8');
    expect(importFiles({ 'main.tf': CASE_1 }, '.', distro).spec).toEqual(importFiles({ c: yaml }, 'c', distro).spec);
  });

  it('reads a byte order mark and CRLF like a clean file', () => {
    const text = cluster(`${NODE}\naddons = <<-E\n  kind: Namespace\n  metadata: {name: a}\n  E`);
    const [clean, saved] = [text, `\ufeff${text.replaceAll('\n', '\r\n')}`].map((tf) => importFiles({ 'a.tf': tf }));
    expect([saved.spec, saved.files]).toEqual([clean.spec, clean.files]);
    expect(clean.files[0].text).toBe('kind: Namespace\nmetadata: {name: a}\n');
  });

  it("takes variables from defaults and variable files in Terraform's order, and applies override files", () => {
    const { spec } = importFiles({
      'main.tf': cluster(`cluster_name = local.name\nprefix_path = "/a"\n${NODE}`),
      'locals.tf': 'locals { name = join("-", [var.a, var.b, var.c, var.d.e]) }',
      'vars.tf': [
        ...['a', 'b', 'c'].map((name) => `variable "${name}" { default = "default" }`),
        'variable "d" {\n type = object({ e = optional(string, "optional") })\n default = {}\n}',
      ].join('\n'),
      'terraform.tfvars': 'b = "vars"\nc = "vars"',
      'z.auto.tfvars.json': '{"c": "auto"}',
      'unused.tfvars': 'a = "unused"',
      'override.tf': cluster('prefix_path = "/b"'),
    });
    expect(spec).toMatchObject({ name: 'default-vars-auto-optional', config: { prefix_path: '/b' } });
  });

  it('takes a variable file that is named as -var-file would', () => {
    const main = `variable "name" {}\n${cluster(`cluster_name = var.name\n${NODE}`)}`;
    const files = { 'prod.tfvars': 'name = "prod"', 'terraform.tfvars': 'name = "dev"', 'main.tf': main };
    expect(importFiles(files).spec.name).toBe('prod');
  });

  it('names each value that only a provider knows, and keeps what is known of the nodes', () => {
    const { spec, list } = importFiles({
      'main.tf': `resource "vm" "node" {\n count = 3\n name = "n\${count.index}"\n}\n${cluster(`dynamic "nodes" {
        for_each = vm.node
        iterator = vm
        content {
          address = vm.value.ip
          hostname_override = vm.value.name
          user = var.user
          role = vm.key == 0 ? ["controlplane", "etcd"] : ["worker"]
        }
      }`)}`,
    });
    expect(spec.nodes?.map(({ name, role, host }) => [name, role, host])).toEqual([
      ['n0', 'control-plane', undefined],
      ['n1', 'worker', undefined],
      ['n2', 'worker', undefined],
    ]);
    expect(list('import-unresolved')).toEqual([
      expect.stringMatching(/^main.tf:10 nodes\[0\].address, .* vm.node\[0\].ip, vm.node\[1\].ip and vm.node\[2\].ip/),
      expect.stringMatching(/^main.tf:12 .* the value of var.user\.$/),
    ]);
  });

  it('keeps one node for a list that is unknown', () => {
    const nodes = 'dynamic "nodes" {\nfor_each = module.vms.all\ncontent {\nrole = nodes.value.roles\n}\n}';
    const { spec, list, visible } = importFiles({ 'main.tf': cluster(nodes) });
    expect(spec.nodes).toMatchObject([{ name: 'node-1', role: 'control-plane' }]);
    expect(list('import-unresolved')[0]).toMatch(/^main.tf:3 The spec has one nodes block .* module.vms/);
    expect(visible).not.toMatch(/[\ue000\ue001]/);
  });

  it('finds the cluster in a local module, with the inputs and outputs of modules', () => {
    const { spec, list } = importFiles(
      {
        'main.tf': 'module "k" {\n source = "./k"\n name = module.n.name\n}\nmodule "n" { source = "./n" }',
        'n/main.tf': 'output "name" { value = "prod" }',
        'k/main.tf': `variable "name" {}\n${cluster(`cluster_name = var.name\ntypo = 1\n${NODE}`)}`,
      },
      '.',
    );
    expect(spec.name).toBe('prod');
    expect(list('import-unknown-key')).toEqual(['k/main.tf:4 RKE has no key typo, so it is left out.']);
  });

  it('reads the JSON syntax', () => {
    const nodes = { for_each: '${var.ips}', content: { address: '${nodes.value}', role: ['controlplane', 'etcd'] } };
    const main = { '//': 'x', dynamic: { nodes }, services: [{ kube_api: { extra_args: { v: 'v${1 + 1}' } } }] };
    const json = { variable: { ips: { default: ['192.0.2.1'] } }, resource: { rke_cluster: { main } } };
    const { spec } = importFiles({ 'main.tf.json': JSON.stringify(json, null, 1) });
    expect(spec.nodes).toMatchObject([{ address: '192.0.2.1' }]);
    expect(spec.config).toEqual({ services: { 'kube-api': { extra_args: { v: 'v2' } } } });
  });

  it('converts the arguments whose names or shapes differ from those in cluster.yml', () => {
    const { spec, list } = importFiles({
      'main.tf': cluster(`${NODE.replace('}', 'taints {\nkey = "a"\nvalue = "b"\n}\n}')}
        dns { upstream_nameservers = ["192.0.2.53"] }
        upgrade_strategy {
          drain_input { ignore_daemon_sets = false }
        }
        cloud_provider {
          vsphere_cloud_provider {
            virtual_center {
              name = "vc.example.com"
              soap_roundtrip_count = 2
            }
          }
        }
        services {
          etcd {
            backup_config {
              s3_backup_config { custom_ca = base64encode("CA") }
            }
          }
          kube_api {
            audit_log {
              configuration { policy = jsonencode({ kind = "Policy" }) }
            }
          }
        }`),
    });
    expect(list('import-unknown-key')).toEqual([]);
    expect(spec.nodes?.[0].config).toEqual({ taints: [{ key: 'a', value: 'b', effect: 'NoSchedule' }] });
    expect(spec.config).toEqual({
      dns: { upstreamnameservers: ['192.0.2.53'] },
      upgrade_strategy: { node_drain_input: { ignore_daemonsets: false } },
      cloud_provider: { vsphereCloudProvider: { virtual_center: { 'vc.example.com': { 'soap-roundtrip-count': 2 } } } },
      services: {
        etcd: { backup_config: { s3backupconfig: { custom_ca: 'CA' } } },
        'kube-api': { audit_log: { configuration: { policy: { kind: 'Policy' } } } },
      },
    });
  });

  it('lets an argument replace its key of cluster_yaml, and points into that file', () => {
    const { spec, list } = importFiles({
      'main.tf': cluster('cluster_yaml = file("${path.module}/c.yml")\nnetwork { plugin = "calico" }'),
      'c.yml': 'nodes: [{address: a, role: [controlplane, etcd]}]\nnetwork: {mtu: 1400}\nkubernetes_version: v1.20.8',
    });
    expect([spec.cni, spec.config]).toEqual(['calico', undefined]);
    expect(list('import-dropped')).toEqual([expect.stringMatching(/^c.yml:2 This network is left out/)]);
    expect(list('import-differs')).toEqual([expect.stringMatching(/^c.yml:3 .* provider replaces that/)]);
  });

  it('loses only the unknown values of a template', () => {
    const { spec, list } = importFiles({
      'main.tf': cluster('cluster_yaml = templatefile("c.tpl", { ips = ["192.0.2.1", vm.b.ip] })'),
      'c.tpl': 'nodes:\n%{ for ip in ips ~}\n- address: ${ip}\n  role: [controlplane, etcd]\n%{ endfor ~}\n',
    });
    expect(spec.nodes?.map(({ address }) => address)).toEqual(['192.0.2.1', undefined]);
    expect(list('import-unresolved')).toEqual([expect.stringMatching(/^main.tf:2 nodes\[1\].address .* vm.b/)]);
  });

  it('leaves out a null in a map, and only the add-on that has a secret variable', () => {
    const addons = 'addons = "kind: Namespace\\n---\\nkind: ConfigMap\\ndata: {a: ${var.db_password}}"';
    const body = `${NODE}\n${addons}\nnetwork { options = { a = null, b = "c" } }`;
    const { spec, files, list } = importFiles({
      'a.tf': `variable "db_password" { default = "${SECRET}" }\n${cluster(body)}`,
    });
    expect(spec.config).toEqual({ network: { options: { b: 'c' } } });
    expect(files).toEqual([{ path: 'addons.yaml', text: 'kind: Namespace\n', isSecret: false }]);
    expect(list('import-unresolved')).toEqual([expect.stringMatching(/Document 2 of addons .* var.db_password/)]);
  });

  it('gives the line of a flag that the release has removed', () => {
    const args = 'services {\nkube_api {\nextra_args = { insecure-port = "0" }\n}\n}';
    const { list } = importFiles({ 'main.tf': cluster(`${args}\n${NODE}`) });
    expect(list('flag-removed')).toEqual([expect.stringMatching(/^main.tf:4 .*insecure-port/)]);
  });

  it('keeps credentials and sensitive variables out, and leaves a key file where it is', () => {
    const { spec, visible, files, list } = importFiles({
      'main.tf': `variable "s" { sensitive = true }\n${cluster(`${NODE.replace('}', 'ssh_key = file("~/.ssh/k")\n}')}
        bastion_host { ssh_key = file("key") }
        private_registries {
          url = "r.example.com"
          password = "${SECRET}"
        }
        services {
          kubelet { extra_env = ["A=\${var.s}", "B=b"] }
        }`)}`,
      'terraform.tfvars': `s = "${SECRET}"`,
      key: PEM,
    });
    expect(visible).not.toContain(SECRET);
    expect(files).toEqual([]);
    expect(spec.nodes?.[0].config).toEqual({ ssh_key_path: '~/.ssh/k' });
    expect(spec.config).toMatchObject({ bastion_host: { ssh_key_path: '../key' } });
    expect(list('import-unresolved')).toEqual([expect.stringContaining('the sensitive var.s')]);
  });

  const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1} = [local.a${n}, local.a${n}]`).join('\n');
  it.each([
    [`a = 1\nb = = "${SECRET}"`, { message: 'This is not valid HCL.', place: { line: 2 } }],
    ['resource "vm" "a" {}', { message: expect.stringContaining('has no rke_cluster') }],
    [`locals { a = local.a }\n${cluster('addons = local.a')}`, { id: 'past-limit', place: { line: 1 } }],
    [`locals {\na0 = 1\n${doubling}\n}\n${cluster('addons = local.a40')}`, { id: 'past-limit' }],
    [cluster(`addons = ${'['.repeat(2000)}${']'.repeat(2000)}`), { id: 'past-limit' }],
    [cluster(`addons = a${'.b'.repeat(20_000)}`), { id: 'past-limit' }],
    [
      ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `module "${name}" { source = "./" }`).join('\n'),
      { id: 'past-limit' },
    ],
  ])('refuses bad input %#', (text, error) => {
    expect(() => importFiles({ 'main.tf': text })).toThrow(
      expect.objectContaining({ ...error, ...('place' in error && { place: expect.objectContaining(error.place) }) }),
    );
  });
});

describe('a generated main.tf', () => {
  const nodes = [
    { name: 'a', role: 'control-plane', host: 'ops@192.0.2.1' },
    { name: 'b', role: 'worker', host: 'ops@192.0.2.2' },
  ];
  const network = { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' };
  const config = { private_registries: [{ url: 'r.example.com', user: 'u', password: '$(secretVariable:HUB)' }] };

  it.each(['privileged', 'restricted'])('imports back to its spec, with podSecurity: %s', (podSecurity) => {
    const original = { distro: 'rke', name: 'prod', cni: 'calico', ingress: 'nginx', podSecurity, nodes, config };
    const before = buildValidPlan(original);
    const files = { 'main.tf': before.text('main.tf'), 'cluster.yml': before.text('cluster.yml') };
    const { spec, generated, list } = importFiles(files);
    const resolved = { version: 1, kubernetes: parse(files['cluster.yml']).kubernetes_version, network };
    expect(spec).toEqual({ ...original, ...resolved });
    expect(generated.yaml('cluster.yml')).toEqual(parse(files['cluster.yml']));
    expect(generated.text('main.tf')).toBe(files['main.tf']);
    expect(['import-unresolved', 'import-dropped', 'import-differs'].flatMap(list)).toEqual([]);
  });

  it('gives a node without a host neither of its placeholders', () => {
    const before = buildValidPlan({ distro: 'rke', nodes: [{ name: 'a', role: 'control-plane' }] });
    const { spec } = importFiles({ 'main.tf': before.text('main.tf'), 'cluster.yml': before.text('cluster.yml') });
    expect(spec.nodes).toEqual([{ name: 'a', role: 'control-plane' }]);
  });

  it('keeps an argument that the user has added', () => {
    const before = buildValidPlan({ distro: 'rke', nodes });
    const edited = before.text('main.tf').replace('  upgrade_strategy {', '  prefix_path = "/opt/x"\n$&');
    const { spec } = importFiles({ 'main.tf': edited, 'cluster.yml': before.text('cluster.yml') });
    expect(spec.config?.prefix_path).toBe('/opt/x');
  });
});

describe('a state', () => {
  const attributes = {
    id: 'x',
    addons: null,
    cluster_name: 'prod',
    cluster_yaml: null,
    kubernetes_version: 'v1.20.8-rancher1-1',
    dind: false,
    dns: [],
    client_key: PEM,
    ca_crt: `CERTIFICATE-${SECRET}`,
    rke_state: SECRET.repeat(100_000),
    rke_cluster_yaml: `ssh_key: ${SECRET}`,
    kube_config_yaml: SECRET,
    certificates: [{ key: PEM }],
    worker_hosts: [{ address: '192.0.2.1' }],
    nodes: [
      { address: '192.0.2.1', user: 'ops', port: '', role: ['controlplane', 'etcd'], labels: { a: '' }, ssh_key: PEM },
    ],
    services: [
      {
        etcd: [{ snapshot: false, gid: 0, key: PEM, cert: SECRET, backup_config: [] }],
        kubelet: [{ fail_swap_on: false }],
      },
    ],
  };
  const resource = { mode: 'managed', type: 'rke_cluster', name: 'main' };
  const stored = { version: 4, terraform_version: '1.5.7', resources: [{ ...resource, instances: [{ attributes }] }] };
  const module = { resources: [{ ...resource, address: 'module.k.rke_cluster.main', values: attributes }] };
  const shown = { format_version: '1.0', values: { root_module: { child_modules: [module] } } };

  it.each([JSON.stringify(stored, null, 2), JSON.stringify(shown)])('gives the arguments and no key %#', (text) => {
    const { spec, visible, files, list } = importFiles({ state: text });
    expect(spec).toMatchObject({ name: 'prod', kubernetes: 'v1.20.8-rancher1-1', nodes: [{ host: 'ops@192.0.2.1' }] });
    expect(spec.config).toEqual({ services: { etcd: { snapshot: false } } });
    expect(spec.nodes?.[0].config).toMatchObject({ labels: { a: '' } });
    expect(visible).not.toContain(SECRET);
    expect(files.map(({ path }) => path)).toEqual(['.kubeusher/local/ssh-key-node-192.0.2.1']);
    expect(list('import-unknown-key')).toEqual([]);
    expect(importFiles({ state: text }, 'state', 'rke2').spec.config).toEqual({ 'etcd-disable-snapshots': true });
  });

  it.each([
    [{ format_version: '1.0', planned_values: {} }, /a Terraform plan/],
    [{ terraform_version: '0.11.14', modules: [] }, /0\.11/],
    [{ format_version: '1.0' }, /has no rke_cluster/],
  ])('refuses %j', (state, message) => {
    expect(() => importFiles({ state: JSON.stringify(state) })).toThrow(message);
  });
});

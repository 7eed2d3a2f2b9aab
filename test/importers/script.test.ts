import { describe, expect, it } from 'vitest';
import { importFiles, SECRET } from './support.ts';

const CURL = 'curl -sfL https://get.k3s.io';
const importScript = (...lines: string[]) => importFiles({ s: lines.join('\n') });

describe('an install command', () => {
  it.each([
    `${CURL} | INSTALL_K3S_EXEC="--disable=traefik --write-kubeconfig-mode 0644" sh -`,
    `${CURL} | INSTALL_K3S_EXEC="server" K3S_KUBECONFIG_MODE=0644 sh -s - server --disable traefik`,
    `$ ${CURL} | sudo sh -s -- \\\n  --no-deploy traefik \\\n  --write-kubeconfig-mode="0644"`,
    `export K3S_KUBECONFIG_MODE=0644\n${CURL} | sudo -E bash -s server --disable=traefik`,
    `wget -qO- https://get.k3s.io | sudo K3S_KUBECONFIG_MODE=0644 INSTALL_K3S_EXEC='--disable "traefik"' sh`,
    `${CURL} -o get.sh && chmod +x get.sh\n./get.sh --disable traefik --write-kubeconfig-mode 0644`,
    `INSTALL_K3S_EXEC="--disable traefik" K3S_KUBECONFIG_MODE=0644 sh -c "$(${CURL})"`,
    `sudo bash -c '${CURL} | sh -s - --disable traefik --write-kubeconfig-mode 0644'`,
    `#!/bin/bash\nA=(--disable traefik)\nA+=(--write-kubeconfig-mode "\${MODE:-0644}")\nf() { ${CURL} | sh -s - "$@"; }\nf "\${A[@]}"`,
    '\ufeffsudo /usr/local/bin/k3s server \\\r\n --disable traefik --write-kubeconfig-mode 0644 &\r\n',
    "[Service]\nType=notify\nExecStartPre=-/bin/true\nExecStart=/usr/local/bin/k3s \\\n  server \\\n\t'--disable=traefik' \\\n\t'--write-kubeconfig-mode=0644' \\\n\n",
  ])('reads %j', (text) => {
    const { spec, list } = importScript(text);
    expect(spec).toMatchObject({ distro: 'k3s', ingress: 'none', nodes: [{ role: 'control-plane', host: 'local' }] });
    expect(spec.config).toEqual({ 'write-kubeconfig-mode': '0644' });
    expect(['import-dropped', 'import-unresolved', 'import-unknown-key'].flatMap(list)).toEqual([]);
  });

  it('keeps the release, saves the token, and reports each flag at its line', () => {
    const { spec, list, files, visible } = importScript(
      `${CURL} | INSTALL_K3S_VERSION=v1.30.2+k3s1 INSTALL_K3S_SKIP_START=true HTTPS_PROXY=http://u:${SECRET}@proxy:3128 \\`,
      `  NO_PROXY=.example.com sh -s - -t ${SECRET} --cluster-init \\`,
      '  --flanel-iface eth1 \\',
      '  --kube-apiserver-arg --insecure-port=0 --kubelet-arg v=2 \\',
      `  --datastore-endpoint 'mysql://u:${SECRET}@tcp(db:3306)/k3s' ${SECRET}`,
    );
    expect(spec).toMatchObject({
      kubernetes: 'v1.30.2+k3s1',
      proxy: { url: 'http://proxy:3128', noProxy: ['.example.com'] },
    });
    expect(spec.config).toEqual({ 'kubelet-arg': ['v=2'], 'token-file': '/etc/rancher/k3s/token' });
    expect(files).toMatchObject([{ text: `${SECRET}\n`, isSecret: true }]);
    expect(visible).not.toContain(SECRET);
    expect(list('import-unknown-key')).toEqual([expect.stringMatching(/^s:3 /)]);
    expect(list('flag-removed')).toEqual([expect.stringMatching(/^s:4 /)]);
    expect(list('import-credential').map((text) => text.slice(0, 3))).toEqual(['s:1', 's:2', 's:5']);
    expect(list('import-dropped')).toEqual([
      expect.stringContaining('SKIP_START'),
      expect.stringMatching(/^s:5 An argument/),
    ]);
  });

  it.each([
    [`INSTALL_K3S_EXEC=--docker ${CURL} | sh -`, 'before the pipe'],
    [`INSTALL_K3S_EXEC=--docker\n${CURL} | sh -`, 'not exported'],
    [`export INSTALL_K3S_EXEC=--docker\n${CURL} | sudo sh -`, 'sudo does not pass it on'],
  ])('reports the variable that does not reach the script in %j', (text, cause) => {
    const { spec, list } = importScript(text);
    expect(spec.config).toBeUndefined();
    expect(list('import-dropped')).toEqual([expect.stringContaining(cause)]);
  });

  it('names what is only known when the script runs, and keeps the flags around it', () => {
    const { spec, list, visible } = importScript(
      `IP=$(curl -u me:${SECRET} example.com)`,
      'ARGS="--node-label a=b"',
      'if [ -e /x ]; then ARGS="$ARGS --docker"; fi',
      `${CURL} | K3S_URL=https://$SERVER:6443 K3S_TOKEN=<token> sh -s - \\`,
      ' --node-ip $IP $ARGS',
    );
    expect(spec.nodes).toMatchObject([
      { role: 'control-plane' },
      { role: 'worker', config: { 'node-label': ['a=b'] } },
    ]);
    expect(list('import-unresolved').join()).toMatch(
      /s:4 server and token .* \$SERVER and <token>.*\$ARGS.*\$\(curl …\)/,
    );
    expect(visible).not.toMatch(new RegExp(`${SECRET}|\ue000`));
  });

  it('keeps a threshold that is not quoted', () => {
    const { spec } = importScript(
      `${CURL} | sh -s - --kubelet-arg eviction-hard=memory.available<1Gi,nodefs.available<5%`,
    );
    expect(spec.config).toEqual({ 'kubelet-arg': ['eviction-hard=memory.available<1Gi,nodefs.available<5%'] });
  });

  it('reads a config that goes through envsubst, and reports a change to the manifests', () => {
    const { spec, list } = importScript(
      'export NAME=a',
      "cat <<'EOF' | envsubst | tee /etc/rancher/k3s/config.yaml\nnode-name: $NAME\nnode-ip: $IP\nEOF",
      'touch /var/lib/rancher/k3s/server/manifests/traefik.yaml.skip',
      `${CURL} | sh -`,
    );
    expect(spec.nodes).toMatchObject([{ name: 'a' }]);
    expect(list('import-unresolved')).toEqual([expect.stringMatching(/^s:4 node-ip .*\$IP/)]);
    expect(list('import-dropped')).toEqual([expect.stringMatching(/^s:6 /)]);
  });

  it('follows a secret variable into a flag whose name does not show it', () => {
    const { visible, files } = importScript(
      `MY_TOKEN=${SECRET}`,
      'k3s server --token $MY_TOKEN --etcd-arg a=$MY_TOKEN',
    );
    expect(visible).not.toContain(SECRET);
    expect(files).toMatchObject([{ text: `${SECRET}\n`, isSecret: true }]);
  });

  it('gives no host to a node that is installed in a virtual machine', () => {
    const { spec } = importScript(`multipass exec a -- bash -c "${CURL} | sh -s - --node-name a"`);
    expect(spec.nodes).toEqual([{ name: 'a', role: 'control-plane' }]);
  });

  it('makes a node of each command, with the host that ssh names', () => {
    const { spec, generated } = importScript(
      `ssh -o A=b ops@192.0.2.1 "${CURL} | sh -s - --cluster-cidr 10.1.0.0/16 --kubelet-arg v=2 --secrets-encryption"`,
      'for n in 2 3; do',
      `  ssh -p 2222 ops@192.0.2.$n "${CURL} | K3S_URL=https://192.0.2.1:6443 K3S_NODE_NAME=w$n sh -"`,
      'done',
    );
    expect(spec.nodes?.map(({ name, host }) => `${name} ${host}`)).toEqual([
      'control-plane-1 ops@192.0.2.1',
      'w2 ssh://ops@192.0.2.2:2222',
      'w3 ssh://ops@192.0.2.3:2222',
    ]);
    expect(spec).toMatchObject({ network: { podCidr: '10.1.0.0/16' }, config: { 'secrets-encryption': true } });
    expect(generated.yaml('nodes/control-plane-1/config.yaml')['kubelet-arg']).toEqual(['v=2']);
    expect(generated.yaml('nodes/w2/config.yaml')['kubelet-arg']).toBeUndefined();
  });

  it('reads the config that an RKE2 script writes', () => {
    const { spec, list } = importScript(
      'curl -sfL https://get.rke2.io | sudo INSTALL_RKE2_CHANNEL=v1.33 sh -',
      'DIR=/etc/rancher/rke2',
      'cat <<EOF | sudo tee $DIR/config.yaml',
      'cni: cilium',
      'typo-key: 1',
      'tls-san:',
      'EOF',
      'echo "  - a.example.com" >> $DIR/config.yaml',
      "printf 'tls-san+: %s\\n' b.example.com > $DIR/config.yaml.d/a.yaml",
      'cp other $DIR/config.yaml.d/b.yaml',
      'systemctl enable --now rke2-server',
    );
    expect(spec).toMatchObject({ distro: 'rke2', kubernetes: '1.33', cni: 'cilium' });
    expect(spec.api?.sans).toEqual(['a.example.com', 'b.example.com']);
    expect(list('import-unknown-key')).toEqual([expect.stringMatching(/^s:5 /)]);
    expect(list('import-dropped')).toEqual([expect.stringMatching(/^s:10 /)]);
  });

  it.each([
    [`${CURL} | sh -s - "${SECRET}`, /^This is not valid shell syntax\.$/],
    ['echo "run k3s server"', /No command here/],
    [`k3s server ${'--node-label a=b '.repeat(600)}`, /limit of 1,000 arguments/],
    [`${'for a in 1 2 3 4 5 6 7 8 9; do\n'.repeat(9)}k3s server\n${'done\n'.repeat(9)}`, /too many commands/],
    [`${Array.from({ length: 5000 }, (_, n) => `V${n}=a`).join('\n')}\nk3s server`, /too many commands/],
  ])('refuses bad input %#', (text, message) => {
    expect(() => importScript(text)).toThrow(message);
  });
});

describe('drop-in files', () => {
  const files = {
    'config.yaml': 'node-label: [a=1]\ntls-san: old.example.com\nkubelet-arg: v=1',
    'config.yaml.d/20.YML': 'node-label+: c=3\ntls-san+: [b.example.com]\nflanel-iface: x',
    'config.yaml.d/10.yaml': 'node-label+: [b=2]\ntls-san: a.example.com\nflannel-backend: host-gw',
    'config.yaml.d/30.yaml.bak': 'node-label: z=9',
    'registries.yaml': `mirrors: {docker.io: {endpoint: [m.example.com]}}\nconfigs: {m.example.com: {auth: {password: ${SECRET}}}}`,
  };

  it.each(['.', 'config.yaml', 'config.yaml.d'])('are merged in the order of their names, given %s', (path) => {
    const { spec, list, visible } = importFiles(files, path);
    expect(spec.nodes?.[0].config).toEqual({ 'node-label': ['a=1', 'b=2', 'c=3'] });
    expect(spec).toMatchObject({ distro: 'k3s', api: { sans: ['a.example.com', 'b.example.com'] } });
    expect(spec.mirrors).toEqual({ 'docker.io': { url: 'https://m.example.com' } });
    expect(list('import-unknown-key')).toEqual([expect.stringMatching(/^config.yaml.d\/20.YML:3 /)]);
    expect(list('import-note')).toContain(
      'config.yaml:2 Left out this tls-san, because config.yaml.d/10.yaml:2 replaces it.',
    );
    expect(visible).not.toContain(SECRET);
  });

  it('need no config.yaml', () => {
    expect(importFiles({ 'config.yaml.d/a.yaml': 'cni: calico' }, '.').spec).toMatchObject({
      distro: 'rke2',
      cni: 'calico',
    });
  });

  it('are named in a syntax error', () => {
    const place = { file: expect.stringMatching(/a\.yaml$/), line: expect.any(Number) };
    expect(() => importFiles({ ...files, 'config.yaml.d/a.yaml': 'a: [' })).toThrow(expect.objectContaining({ place }));
  });
});

describe('k3d', () => {
  it('gives each node the arguments of its filters, and reports what is for containers', () => {
    const { spec, list, visible } = importFiles({
      k: `apiVersion: k3d.io/v1alpha5
kind: Simple
metadata: {name: dev}
servers: 3
agents: 2
image: rancher/k3s:v1.31.5-k3s1
token: ${SECRET}
ports: [{port: "80:80", nodeFilters: [loadbalancer]}]
env: [{envVar: PASSWORD=${SECRET}, nodeFilters: [all]}]
registries:
  config: |
    mirrors: {docker.io: {endpoint: ["http://m:5000"]}}
options:
  k3s:
    extraArgs:
      - {arg: --disable traefik, nodeFilters: ["server:*"]}
      - {arg: --kubelet-arg=v=2, nodeFilters: [all]}
      - {arg: "--tls-san=\${HOST}", nodeFilters: ["server:0"]}
    nodeLabels: [{label: a=b, nodeFilters: ["agent:1-"]}]`,
    });
    expect(spec).toMatchObject({ name: 'dev', distro: 'k3s', kubernetes: 'v1.31.5+k3s1', ingress: 'none' });
    expect(spec).toMatchObject({
      config: { 'kubelet-arg': ['v=2'] },
      mirrors: { 'docker.io': { url: 'http://m:5000' } },
    });
    expect(spec.nodes?.map(({ config }) => config?.['node-label'])).toEqual([
      undefined,
      undefined,
      undefined,
      undefined,
      ['a=b'],
    ]);
    expect(list('import-no-equivalent')).toEqual([expect.stringMatching(/^k:8 Left out ports/)]);
    expect(list('import-dropped')).toEqual([expect.stringMatching(/^k:9 PASSWORD/)]);
    expect(list('import-unresolved')).toEqual([expect.stringMatching(/^k:18 .*\$\{HOST\}/)]);
    expect(visible).not.toContain(SECRET);
  });

  it('reads v1alpha2', () => {
    const options = 'options: {k3s: {extraServerArgs: [--disable, servicelb]}}';
    const { spec } = importFiles({ k: `apiVersion: k3d.io/v1alpha2\nkind: Simple\nname: old\n${options}` });
    expect(spec).toMatchObject({ name: 'old', config: { disable: ['servicelb'] } });
  });

  it('refuses more nodes than a spec can have', () => {
    expect(() => importFiles({ k: 'apiVersion: k3d.io/v1alpha5\nkind: Simple\nagents: 1000000000' })).toThrow(
      /0 to 500/,
    );
  });
});

// A mock of the servers that publish the catalog's releases, under /HOST/PATH. Every release has all of its files and
// images, with upstream's names, unless a test removes one.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
  dropsConnection?: boolean;
}

export interface Publishers {
  /** Replies by path. A number is a status code. A list is served in order, and its last item repeats. */
  answers: Record<string, string | number | Reply | (number | Reply | undefined)[]>;
  /** Matches the paths of files, the names of images, and packages as `deb kubelet arm64 1.30.2`, that do not exist. */
  absent?: RegExp;
  /** Matches the repositories on Docker Hub that need a login. */
  private?: RegExp;
  /** The tags of Kubernetes and RKE2 that have packages. */
  packaged: string[];
  /** The checksum of a download's path. */
  getChecksum?(path: string): string | undefined;
}

const ARCH = '(amd64|arm64)';
const ASSETS: Record<string, RegExp> = {
  'k3s-io/k3s':
    /^(k3s(-arm64|-armhf)?|k3s-images\.txt|sha256sum-(amd64|arm64|arm)\.txt|k3s-airgap-images-(amd64|arm64|arm)\.tar(\.gz|\.zst)?)$/,
  'rancher/rke2': new RegExp(
    `^(rke2\\.linux-${ARCH}\\.tar\\.gz|sha256sum-${ARCH}\\.txt|rke2-images(-(core|canal|cilium|calico|flannel|traefik|ingress-nginx))?\\.linux-${ARCH}\\.(txt|tar\\.gz|tar\\.zst))$`,
  ),
  'rancher/rke': /^(rke_(linux-amd64|linux-arm64|darwin-amd64)|sha256sum\.txt)$/,
  'rancher/terraform-provider-rke': /\.zip$/,
  'kubernetes-sigs/kind': new RegExp(`^kind-(linux|darwin)-${ARCH}(\\.sha256sum)?$`),
  'containernetworking/plugins': new RegExp(`^cni-plugins-linux-${ARCH}-v[\\d.]+\\.tgz(\\.sha256)?$`),
};
const PLAIN_FILES = [
  /^\/dl\.k8s\.io\/release\/v[\d.]+\/bin\/(linux|darwin)\/(amd64|arm64)\/kube(adm|let|ctl)(\.sha256)?$/,
  /^\/get\.helm\.sh\/helm-v[\d.]+-\w+-\w+\.tar\.gz(\.sha256sum)?$/,
  /^\/raw\.githubusercontent\.com\/projectcalico\/calico\/v[\d.]+\/manifests\/canal\.yaml$/,
  /\.tgz$/,
];
const NOT_FOUND = { status: 404, body: 'Not Found' };
const redirect = (location: string): Reply => ({ status: 302, headers: { location } });

function serveFile(path: string, { getChecksum }: Publishers): Reply {
  const [name = '', tag = ''] = path.split('/').reverse();
  const checksum = getChecksum?.(path.replace(/\.sha256(sum)?$/, '')) ?? '0'.repeat(64);
  const [, arch] = /^sha256sum-(\w+)\.txt$/.exec(name) ?? [];
  const imageTag = tag.replace('+', '-');
  const binaries = [{ amd64: 'k3s', arm: 'k3s-armhf' }[arch] ?? 'k3s-arm64', `rke2.linux-${arch}.tar.gz`];
  if (arch) return { body: binaries.map((binary) => `${checksum}  ${binary}\n`).join('') };
  if (/sha256/.test(name)) return { body: name === 'kubectl.sha256' ? checksum : `${checksum}  a-file\n` };
  if (name === 'k3s-images.txt') return { body: `docker.io/rancher/klipper-lb:for-${imageTag}\n` };
  const [, set] = /^rke2-images-?([\w-]*)\..*\.txt$/.exec(name) ?? [];
  if (set !== undefined)
    return { body: `docker.io/rancher/${/^(core)?$/.test(set) ? 'rke2-runtime' : set}:${imageTag}\n` };
  return { headers: { 'content-type': 'application/octet-stream' }, body: 'bytes' };
}

function serveManifest([host, name, reference]: string[], request: IncomingMessage, publishers: Publishers): Reply {
  const scope = `repository:${name}:pull`;
  const challenge = `Bearer realm="https://auth.docker.io/token",service="registry.docker.io",scope="${scope}"`;
  const refuse = (more = '') => ({ status: 401, headers: { 'www-authenticate': challenge + more } });
  if (host === 'registry.k8s.io') return redirect(`https://region.pkg.dev/v2/images/${name}/manifests/${reference}`);
  if (host === 'registry-1.docker.io') {
    if (request.method !== 'HEAD') return { status: 429 };
    if (request.headers.authorization !== `Bearer ${scope}`) return refuse();
    if (publishers.private?.test(name)) return refuse(',error="insufficient_scope"');
  }
  const exists =
    request.headers.accept?.includes('oci.image.index') && !publishers.absent?.test(`${name}:${reference}`);
  return exists ? { headers: { 'docker-content-digest': `sha256:${'0'.repeat(64)}` } } : NOT_FOUND;
}

function listPackages(path: string, packaged: string[]): { name: string; version: string }[] {
  const [, owner] = /^\/rpm\.rancher\.io\/(\w+)\/.*\/noarch\//.exec(path) ?? [];
  if (owner) return [{ name: `${owner}-selinux`, version: '0.1' }];
  const isRke2 = path.startsWith('/rpm.rancher.io/rke2/latest/');
  const names = isRke2 ? ['rke2-common', 'rke2-server', 'rke2-agent'] : ['kubeadm', 'kubelet', 'kubectl'];
  return packaged
    .filter((tag) => tag.includes('rke2') === isRke2 && path.includes(`1.${tag.split('.')[1]}/`))
    .flatMap((tag) => names.map((name) => ({ name, version: tag.slice(1).replace('+', '~') })));
}

function servePackages(path: string, { packaged, absent }: Publishers): Reply {
  const list = (kind: string, architectures: string[]) =>
    listPackages(path, packaged)
      .flatMap((entry) => architectures.map((arch) => ({ ...entry, arch })))
      .filter(({ name, arch, version }) => !absent?.test(`${kind} ${name} ${arch} ${version}`));
  if (path.endsWith('/deb/Packages')) {
    const stanzas = list('deb', ['amd64', 'arm64']).map(
      ({ name, arch, version }) =>
        `Package: ${name}\nVersion: ${version}-1.1\nArchitecture: ${arch}\nDescription: a\n b\n\n`,
    );
    return { body: stanzas.join('') };
  }
  if (path.endsWith('/repodata/repomd.xml')) {
    const data = (type: string) =>
      `<data type="${type}">\n<size>1</size>\n<location href="repodata/1-${type}.xml.gz"/>\n</data>`;
    return { body: `<repomd>${['filelists', 'primary', 'other'].map(data).join('\n')}</repomd>` };
  }
  if (!path.endsWith('/repodata/1-primary.xml.gz')) return NOT_FOUND;
  const entries = list('rpm', /x86_64|aarch64|noarch/.exec(path) ?? ['x86_64', 'aarch64']).map(
    ({ name, arch, version }) =>
      `<package type="rpm">\n  <name>${name}</name>\n  <arch>${arch}</arch>\n  <version epoch="0" ver="${version}" rel="1.1"/>\n</package>`,
  );
  return { body: gzipSync(`<metadata>${entries.join('\n')}</metadata>`) };
}

function serve(request: IncomingMessage, publishers: Publishers): Reply {
  const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
  const path = decodeURIComponent(pathname);
  const manifest = /^\/([^/]+)\/v2\/(.+)\/manifests\/(.+)$/.exec(path);
  if (manifest) return serveManifest(manifest.slice(1), request, publishers);
  if (path === '/auth.docker.io/token') return { body: JSON.stringify({ token: searchParams.get('scope') }) };
  if (publishers.absent?.test(path)) return NOT_FOUND;

  const [, repository, name] = /^\/github\.com\/(.+)\/releases\/download\/[^/]+\/(.+)$/.exec(path) ?? [];
  if (ASSETS[repository]?.test(name)) return redirect(`https://release-assets.githubusercontent.com${pathname}`);
  if (path.startsWith('/release-assets.githubusercontent.com/')) return serveFile(path, publishers);
  if (path.startsWith('/pkgs.k8s.io/')) return redirect(`https://prod-cdn.packages.k8s.io${pathname}`);
  if (/^\/(prod-cdn\.packages\.k8s\.io|rpm\.rancher\.io)\//.test(path)) return servePackages(path, publishers);
  const [, provider] =
    /^\/registry\.terraform\.io\/v1\/providers\/rancher\/rke\/([\d.]+)\/download\/\w+\/\w+$/.exec(path) ?? [];
  const zip = `https://github.com/rancher/terraform-provider-rke/releases/download/v${provider}/provider.zip`;
  if (provider) return { body: JSON.stringify({ download_url: zip }) };
  return PLAIN_FILES.some((pattern) => pattern.test(path)) ? serveFile(path, publishers) : NOT_FOUND;
}

/** Returns the server's URL, and the paths that have been requested. */
export async function startPublishers(publishers: Publishers) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url ?? '');
    const configured = publishers.answers[path];
    const requestCount = asked.filter((other) => other === path).length;
    const answer = Array.isArray(configured)
      ? configured.at(Math.min(requestCount, configured.length - 1))
      : configured;
    asked.push(path);
    const reply =
      typeof answer === 'string' ? { body: answer } : typeof answer === 'number' ? { status: answer } : answer;
    const { status = 200, headers, body, dropsConnection } = reply ?? serve(request, publishers);
    if (dropsConnection) request.socket.destroy();
    else response.writeHead(status, headers).end(body);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { via: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked };
}

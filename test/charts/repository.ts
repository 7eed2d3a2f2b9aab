import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { makeCertificate } from './certificate.ts';
import type { Download } from './upstream.ts';

function formatIndex(charts: readonly Download[]) {
  const entries: Record<string, object[]> = {};
  for (const { chart, url } of charts)
    entries[chart.name] = [...(entries[chart.name] ?? []), { apiVersion: 'v2', ...chart, urls: [url] }];
  return JSON.stringify({ apiVersion: 'v1', entries });
}

const toDigest = (bytes: Buffer | string) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** Lists what an OCI registry answers for these charts, keyed by URL, as helm's "Use OCI-based registries" has it. */
function listOciAnswers(downloads: readonly Download[]) {
  const answers = new Map<string, { type: string; body: Buffer | string }>();
  const charts = downloads.filter(({ url }) => url.startsWith('oci://'));
  for (const { url, file, chart } of charts) {
    const { host, pathname } = new URL(url);
    const base = `https://${host}/v2${pathname}`;
    const describe = (mediaType: string, body: Buffer | string) => {
      answers.set(`${base}/blobs/${toDigest(body)}`, { type: mediaType, body });
      return { mediaType, digest: toDigest(body), size: Buffer.byteLength(body) };
    };
    const type = 'application/vnd.oci.image.manifest.v1+json';
    const body = JSON.stringify({
      schemaVersion: 2,
      mediaType: type,
      config: describe('application/vnd.cncf.helm.config.v1+json', JSON.stringify({ apiVersion: 'v2', ...chart })),
      layers: [describe('application/vnd.cncf.helm.chart.content.v1.tar+gzip', readFileSync(file))],
    });
    for (const reference of [chart.version, toDigest(body)])
      answers.set(`${base}/manifests/${reference}`, { type, body });
    const tags = charts.filter((other) => other.url === url).map((other) => other.chart.version);
    answers.set(`${base}/tags/list`, { type: 'application/json', body: JSON.stringify({ tags }) });
  }
  return answers;
}

/**
 * Serves downloads at their real addresses, each chart with its repository's index, so that helm and kubectl run with
 * the arguments that users get. It takes the place of an HTTPS proxy on a Unix socket, and connects to nothing.
 */
export async function startRepository(folder: string, downloads: readonly Download[]) {
  const [socket, key, certificate] = ['proxy.sock', 'proxy.key', 'proxy.crt'].map((name) => join(folder, name));
  const names = ['localhost', ...new Set(downloads.map(({ url }) => new URL(url).hostname))];
  makeCertificate(names, key, certificate);

  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
    const requestedUrl = `https://${request.headers.host}${request.url}`;
    const download = downloads.find(({ url }) => url === requestedUrl);
    const oci = listOciAnswers(downloads).get(requestedUrl);
    const charts = downloads.filter(({ url, chart }) => chart && new URL('index.yaml', url).href === requestedUrl);
    if (download !== undefined) response.end(readFileSync(download.file));
    else if (charts.length > 0) response.end(formatIndex(charts));
    else if (oci !== undefined)
      response
        .writeHead(200, {
          'content-type': oci.type,
          'content-length': Buffer.byteLength(oci.body),
          'docker-content-digest': toDigest(oci.body),
        })
        .end(oci.body);
    else response.writeHead(404).end();
  });
  const proxy = createProxy().on('connect', (_, client) => {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', client);
  });
  await once(proxy.listen(socket), 'listening');
  return { socket, certificate, stop: () => void proxy.close() };
}

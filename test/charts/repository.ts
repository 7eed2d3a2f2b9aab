import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import type { Download } from './upstream.ts';

function formatIndex(charts: readonly Download[]) {
  const entries: Record<string, object[]> = {};
  for (const { chart, url } of charts)
    entries[chart.name] = [...(entries[chart.name] ?? []), { apiVersion: 'v2', ...chart, urls: [url] }];
  return JSON.stringify({ apiVersion: 'v1', entries });
}

/**
 * Serves downloads at their real addresses, each chart with its repository's index, so that helm and kubectl run with
 * the arguments that users get. It takes the place of an HTTPS proxy on a Unix socket, and connects to nothing.
 */
export async function startRepository(folder: string, downloads: readonly Download[]) {
  const [socket, key, certificate] = ['proxy.sock', 'proxy.key', 'proxy.crt'].map((name) => join(folder, name));
  const names = ['localhost', ...new Set(downloads.map(({ url }) => new URL(url).hostname))];
  const request = [
    'req',
    '-x509',
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-nodes',
    '-subj',
    '/CN=lab',
  ];
  const altNames = `subjectAltName=${names.map((name) => `DNS:${name}`)}`;
  execFileSync('openssl', [...request, '-addext', altNames, '-keyout', key, '-out', certificate], {
    stdio: 'pipe',
  });

  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
    const requestedUrl = `https://${request.headers.host}${request.url}`;
    const download = downloads.find(({ url }) => url === requestedUrl);
    const charts = downloads.filter(({ url, chart }) => chart && new URL('index.yaml', url).href === requestedUrl);
    if (download !== undefined) response.end(readFileSync(download.file));
    else if (charts.length > 0) response.end(formatIndex(charts));
    else response.writeHead(404).end();
  });
  const proxy = createProxy().on('connect', (_, client) => {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', client);
  });
  await once(proxy.listen(socket), 'listening');
  return { socket, certificate, stop: () => void proxy.close() };
}

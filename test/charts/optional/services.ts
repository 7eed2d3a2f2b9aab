import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { makeCertificate } from '../certificate.ts';
import type { StandIn } from '../cluster.ts';
import type { Server } from '../server.ts';
import { isRunning } from './entry.ts';

/** A pod is reported as ready at once, and its Service answers only later. `apply` has to wait for that. */
const DELAY_MS = 8000;

interface Service {
  namespace: string;
  name: string;
  /** The start of the names of its pods. */
  pod: string;
  answer(path: string, body: object): object | undefined;
  /** Called for as long as the Service answers, with its certificate in base64. */
  whileServing?(server: Server, caBundle: string): Promise<void>;
}

/** Answers the real API server at a Service's address, over HTTPS, while one of the Service's pods runs. */
export function serve({ namespace, name, pod, answer, whileServing }: Service): StandIn {
  let [runningSince, caBundle] = [Number.POSITIVE_INFINITY, ''];
  const isUp = () => Date.now() - runningSince > DELAY_MS;
  return async (server, pods) => {
    runningSince = isRunning(pods, pod) ? Math.min(runningSince, Date.now()) : Number.POSITIVE_INFINITY;
    if (!isUp()) return;
    if (caBundle === '') {
      const [path, key, certificate] = ['sock', 'key', 'crt'].map((type) => join(server.folder, `${name}.${type}`));
      makeCertificate([`${name}.${namespace}.svc`], key, certificate);
      caBundle = readFileSync(certificate, 'base64');
      const https = createServer(
        { key: readFileSync(key), cert: readFileSync(certificate) },
        async (request, response) => {
          const reply = isUp() && answer(request.url.split('?')[0], await json(request).catch(() => ({})));
          response.writeHead(isUp() ? (reply ? 200 : 404) : 503, { 'content-type': 'application/json' });
          response.end(JSON.stringify(reply || {}));
        },
      );
      await once(https.listen(path).unref(), 'listening');
      const { spec } = await server.api.get(`/api/v1/namespaces/${namespace}/services/${name}`);
      await server.relay({ host: spec.clusterIP, port: 443 }, { path });
    }
    await whileServing?.(server, caBundle);
  };
}

/** Admits every object, and writes its certificate into the webhook configurations, as the add-ons themselves do. */
export function serveWebhook(service: Pick<Service, 'namespace' | 'name' | 'pod'>): StandIn {
  return serve({
    ...service,
    answer: (_, { apiVersion, kind, request }) => ({ apiVersion, kind, response: { uid: request.uid, allowed: true } }),
    async whileServing({ api }, caBundle) {
      for (const type of ['validating', 'mutating']) {
        const path = `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`;
        for (const configuration of await api.list(path)) {
          const stale = configuration.webhooks
            .map(({ clientConfig }) => clientConfig)
            .filter((client) => client.service?.name === service.name && client.caBundle !== caBundle);
          for (const client of stale) client.caBundle = caBundle;
          if (stale.length > 0) await api.send('PUT', `${path}/${configuration.metadata.name}`, configuration);
        }
      }
    },
  });
}

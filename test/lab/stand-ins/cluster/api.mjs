import { Agent, request } from 'node:https';
import { connect } from 'node:tls';

/** A client of the API server. `access` has `server`, `ca`, and either `token`, or `cert` and `key`. */
export function apiClient({ server, token, ...tls }) {
  const agent = new Agent({ keepAlive: true, ...tls });
  const call = (method, path, body, type = 'application/json') =>
    new Promise((resolve, reject) => {
      const headers = { 'content-type': type, ...(token && { authorization: `Bearer ${token}` }) };
      const sent = request(`${server}${path}`, { method, agent, headers, timeout: 20_000 }, async (response) => {
        const text = await response.toArray().then(Buffer.concat).then(String, reject);
        const status = response.statusCode;
        if (status >= 300) reject(Object.assign(new Error(`${path}: ${status} ${text}`), { status }));
        else resolve(text?.startsWith('{') ? JSON.parse(text) : text);
      });
      sent.on('error', reject).on('timeout', () => sent.destroy(new Error(`${server}: context deadline exceeded`)));
      sent.end(body && JSON.stringify(body));
    });
  const unless = (status) => (error) => (error.status === status ? undefined : Promise.reject(error));
  return {
    get: (path) => call('GET', path),
    find: (path) => call('GET', path).catch(unless(404)),
    /** Does nothing where it exists. */
    create: (path, object) => call('POST', path, object).catch(unless(409)),
    patch: (path, change) => call('PATCH', path, change, 'application/strategic-merge-patch+json'),
    apply: (path, object) =>
      call('PATCH', `${path}?fieldManager=lab&force=true`, object, 'application/apply-patch+yaml'),
    remove: (path) => call('DELETE', `${path}?gracePeriodSeconds=0`).catch(unless(404)),
  };
}

/** The authority at the end of a server's chain. Nothing vouches for it yet: the caller compares its hash. */
export const offeredAuthority = (server) =>
  new Promise((resolve, reject) => {
    const { hostname, port } = new URL(server);
    const socket = connect({ host: hostname, port, rejectUnauthorized: false, timeout: 3000 }, () => {
      const { raw } = socket.getPeerCertificate(true).issuerCertificate;
      socket.destroy();
      const lines = raw.toString('base64').match(/.{1,64}/g);
      resolve(`-----BEGIN CERTIFICATE-----\n${lines.join('\n')}\n-----END CERTIFICATE-----\n`);
    });
    socket.on('error', reject).on('timeout', () => socket.destroy(new Error(`${server}: context deadline exceeded`)));
  });

export function kubeconfigText(
  { server, ca, cert, key },
  { cluster = 'default', user = 'default', context = 'default' } = {},
) {
  const data = (text) => Buffer.from(text).toString('base64');
  return `apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: ${data(ca)}
    server: ${server}
  name: ${cluster}
contexts:
- context:
    cluster: ${cluster}
    user: ${user}
  name: ${context}
current-context: ${context}
kind: Config
users:
- name: ${user}
  user:
    client-certificate-data: ${data(cert)}
    client-key-data: ${data(key)}
`;
}

import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';

/** Distinguishes the lab's own requests from kubeusher's in the audit log. */
export const USER_AGENT = 'charts-lab';

export type Api = ReturnType<typeof connectApi>;

/** A client for the lab's own frequent requests, for which starting kubectl would take most of the time. */
export function connectApi(socketPath: string, token: string) {
  const agent = new Agent({ keepAlive: true, rejectUnauthorized: false });

  async function attempt(method: string, path: string, body?: object) {
    const headers = {
      authorization: `Bearer ${token}`,
      'user-agent': USER_AGENT,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    };
    const [response] = await once(
      request({ agent, socketPath, method, path, headers }).end(JSON.stringify(body)),
      'response',
    );
    return { code: response.statusCode, body: await json(response).catch(() => ({})) };
  }

  /** Returns `undefined` for an object that is gone, or that has changed since it was read. */
  async function send(method: string, path: string, body?: object) {
    const result = await attempt(method, path, body);
    if (result.code === 404 || result.code === 409) return undefined;
    if (result.code >= 300) throw new Error(`${method} ${path}: ${result.body.message}`);
    return result.body;
  }

  return {
    attempt,
    send,
    get: (path: string) => send('GET', path),
    list: async (path: string) => (await send('GET', path))?.items ?? [],
    close: () => agent.destroy(),
  };
}

export function formatGroupPath(apiVersion: string) {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

export function formatName({ metadata: { namespace, name } }) {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

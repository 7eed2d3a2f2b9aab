import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { probeByTls } from '../../src/engine/kubeconfig/api-endpoint.ts';

/** Starts a probe of a server that accepts the connection, and never answers. */
async function probeSilentServer(signal?: AbortSignal) {
  const server = createServer((client) => client.resume().unref());
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const result = probeByTls(
    { address: '127.0.0.1', port: (server.address() as AddressInfo).port },
    Buffer.of(),
    signal,
  );
  const [client] = await once(server, 'connection');
  await once(client, 'data');
  return { result };
}

const countSockets = () => process.getActiveResourcesInfo().filter((kind) => kind === 'TCPSocketWrap').length;

test('the process stays alive while it waits for a handshake, and the wait can be aborted', async () => {
  const [before, controller] = [countSockets(), new AbortController()];
  const { result } = await probeSilentServer(controller.signal);
  expect(countSockets()).toBe(before + 1);
  controller.abort();
  expect(await result).toBe(false);
});

test('a server that stays silent does not count as the API', async () => {
  expect(await (await probeSilentServer()).result).toBe(false);
});

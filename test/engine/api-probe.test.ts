import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { probeByTls } from '../../src/engine/kubeconfig/api-endpoint.ts';

/** Starts a probe of a server that accepts the connection, and never answers. */
async function probeSilentServer(signal?: AbortSignal) {
  const server = createServer((client) => client.resume().unref());
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const answer = probeByTls(
    { address: '127.0.0.1', port: (server.address() as AddressInfo).port },
    Buffer.of(),
    signal,
  );
  const [client] = await once(server, 'connection');
  await once(client, 'data');
  return { answer };
}

const countSockets = () => process.getActiveResourcesInfo().filter((kind) => kind === 'TCPSocketWrap').length;

test('the program stays alive while it waits for a handshake, and the wait can be called off', async () => {
  const [before, search] = [countSockets(), new AbortController()];
  const { answer } = await probeSilentServer(search.signal);
  expect(countSockets()).toBe(before + 1);
  search.abort();
  expect(await answer).toBe(false);
});

test('a server that stays silent does not count as the API', async () => {
  expect(await (await probeSilentServer()).answer).toBe(false);
});

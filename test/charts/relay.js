// node relay.js API_SOCKET PROXY_SOCKET PROXY_PORT
// Runs in a control plane's network until stdin closes. Through Unix sockets it lets the tests reach the API server,
// and helm and kubectl reach the tests' chart repositories.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [apiSocket, proxySocket, proxyPort] = process.argv.slice(2);

function relay(from, to) {
  const server = createServer({ noDelay: true }, (client) => pipeline(client, connect(to), client, () => {}));
  return once(server.listen(from), 'listening');
}

await relay({ path: apiSocket }, { host: '127.0.0.1', port: 6443, noDelay: true });
await relay({ host: '127.0.0.1', port: Number(proxyPort) }, { path: proxySocket });
console.log('ready');
process.stdin.on('close', () => process.exit()).resume();

// node relay.js FROM TO
// Runs in a control plane's network until stdin closes. It listens at FROM and connects to TO, which are JSON with a
// host and a port, or with the path of a Unix socket. Such a socket leads out of that network to the tests.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [from, to] = process.argv.slice(2).map((text) => JSON.parse(text));
const forward = (client) => pipeline(client, connect({ ...to, noDelay: true }), client, () => {});
createServer({ noDelay: true }, forward).listen(from, () => console.log('ready'));
process.stdin.on('close', () => process.exit()).resume();

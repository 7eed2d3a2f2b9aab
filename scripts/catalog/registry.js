// Asks a container registry whether anyone may pull an image. It uses HEAD, which Docker Hub does not count as a pull.
import * as z from 'zod';
import { failOnStatus } from './client.js';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
const IMAGE = /^(?:(?<host>[^/]+\.[^/]+)\/)?(?<name>[^:@]+)(?::(?<tag>[^@]+))?(?:@(?<digest>.+))?$/;

function getManifestUrl(image) {
  const { host = 'docker.io', name, tag = 'latest', digest } = IMAGE.exec(image).groups;
  if (host !== 'docker.io') return `https://${host}/v2/${name}/manifests/${digest ?? tag}`;
  return `https://registry-1.docker.io/v2/${name.includes('/') ? '' : 'library/'}${name}/manifests/${digest ?? tag}`;
}

function readChallenge({ status, headers }) {
  const challenge = status === 401 ? (headers.get('www-authenticate') ?? '') : '';
  return Object.fromEntries([...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]));
}

/** Each image gets its own token, because a token lasts only five minutes. */
async function getAnonymousToken(client, { realm, service = '', scope = '' }) {
  const url = `${realm}?${new URLSearchParams({ service, scope })}`;
  return client.parseBody(url, await client.request(url, 'GET', {}), JSON.parse, z.object({ token: z.string() })).token;
}

export async function isImagePublic(client, image) {
  const url = getManifestUrl(image);
  const requestManifest = (headers) => client.request(url, 'HEAD', { accept: MANIFEST_TYPES, ...headers });
  let response = await requestManifest();
  if (readChallenge(response).realm !== undefined) {
    response = await requestManifest({
      authorization: `Bearer ${await getAnonymousToken(client, readChallenge(response))}`,
    });
    // Docker Hub returns this error both for a private repository and for one that does not exist.
    if (readChallenge(response).error === 'insufficient_scope') return false;
  }
  if (response.status === 404) return false;
  if (response.status !== 200) failOnStatus(url, response);
  if (!response.headers.has('docker-content-digest'))
    throw new Error(`${url}: the response did not come from a registry`);
  return true;
}

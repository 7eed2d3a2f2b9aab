// Tests whether the public can get one download. Each check gives what is missing, as a list that is empty if nothing is.
import zlib from 'node:zlib';
import * as z from 'zod';
import { memoize } from './client.js';
import { isImagePublic } from './registry.js';

const someLines = (form) => z.array(z.string().regex(form)).min(1);
const splitLines = (body) => String(body).trim().split(/\s*\n/);
const matchAll = (pattern) => (text) => [...String(text).matchAll(pattern)].map((match) => match.slice(1).join(' '));

export async function collect(checks) {
  return (await Promise.all(checks)).flat();
}

export function createChecks(client) {
  const report = (isThere, what) => (isThere ? [] : [what]);
  const file = async (url) => report(await client.hasFile(url), url);
  const image = memoize(async (name) => report(await isImagePublic(client, name), `the image ${name}`));

  /** Each as `name arch version`. */
  const listRpms = memoize(async (repository) => {
    const findPrimary = matchAll(/<data type="primary">.*?<location href="([^"]+)"/gs);
    const [primary] =
      (await client.readIfPresent(`${repository}/repodata/repomd.xml`, findPrimary, someLines(/./))) ?? [];
    if (primary === undefined) return [];
    const findPackages = matchAll(/<name>(.+?)<\/name>\s*<arch>(.+?)<\/arch>\s*<version [^>]*\bver="(.+?)"/g);
    const unpack = primary.endsWith('.zst') ? zlib.zstdDecompressSync : zlib.gunzipSync;
    if (unpack === undefined) throw new Error(`${repository}/${primary}: reading it needs Node.js 22.15 or later`);
    return client.read(`${repository}/${primary}`, (body) => findPackages(unpack(body)), someLines(/./));
  });

  /** Each as `name arch version`, without the package's own revision. */
  const listDebs = memoize(async (repository) => {
    const getFields = (stanza) =>
      ['Package', 'Architecture', 'Version'].map((key) => new RegExp(`^${key}: (\\S+)`, 'm').exec(stanza)?.[1]);
    const parse = (body) =>
      String(body)
        .trim()
        .split('\n\n')
        .map((stanza) =>
          getFields(stanza)
            .join(' ')
            .replace(/-[\d.]+$/, ''),
        );
    return (await client.readIfPresent(`${repository}/Packages`, parse, someLines(/^\S+ \S+ \S+$/))) ?? [];
  });

  const checkPackage = (list) => async (repository, name, arch, version) =>
    report(
      (await list(repository)).includes(`${name} ${arch} ${version}`),
      `${name} ${version} for ${arch} in ${repository}`,
    );

  return {
    image,
    rpm: checkPackage(listRpms),
    deb: checkPackage(listDebs),
    file,

    /** For a package of which any version will do. */
    async anyRpm(repository, name) {
      const packages = await listRpms(repository);
      return report(
        packages.some((line) => line.startsWith(`${name} `)),
        `${name} in ${repository}`,
      );
    },

    /** A publisher's checksum file, which must have `wanted`: the name of a file, or the checksum that is pinned. */
    async checksum(url, wanted) {
      const lines = await client.readIfPresent(url, splitLines, someLines(/^[0-9a-f]{64}\b/));
      if (lines === undefined) return [url];
      const words = lines.flatMap((line) => line.split(/[\s*/]+/));
      return report(wanted === undefined || words.includes(wanted), `${wanted} in ${url}`);
    },

    /** The Terraform registry's entry for one build of a provider. */
    async provider(url) {
      const entry = await client.readIfPresent(url, JSON.parse, z.object({ download_url: z.url() }));
      return entry === undefined ? [url] : file(entry.download_url);
    },

    /** A file with one image on each line. */
    async imageList(url) {
      const images = await client.readIfPresent(url, splitLines, someLines(/^[\w./-]+[:@][\w.:@-]+$/));
      return images === undefined ? [url] : collect(images.map(image));
    },
  };
}

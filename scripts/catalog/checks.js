// Checks that a download is publicly available. Each check returns a list of what is missing.
import zlib from 'node:zlib';
import * as z from 'zod';
import { memoize } from './client.js';
import { isImagePublic } from './registry.js';

const nonEmptyLines = (linePattern) => z.array(z.string().regex(linePattern)).min(1);
const splitLines = (body) => String(body).trim().split(/\s*\n/);
const matchAll = (pattern) => (text) => [...String(text).matchAll(pattern)].map((match) => match.slice(1).join(' '));

export async function collect(checks) {
  return (await Promise.all(checks)).flat();
}

export function createChecks(client) {
  const report = (isPresent, description) => (isPresent ? [] : [description]);
  const file = async (url) => report(await client.hasFile(url), url);
  const image = memoize(async (name) => report(await isImagePublic(client, name), `the image ${name}`));

  /** Lists a repository's packages, each as `name arch version`. */
  const listRpms = memoize(async (repository) => {
    const findPrimary = matchAll(/<data type="primary">.*?<location href="([^"]+)"/gs);
    const [primary] =
      (await client.readIfPresent(`${repository}/repodata/repomd.xml`, findPrimary, nonEmptyLines(/./))) ?? [];
    if (primary === undefined) return [];
    const findPackages = matchAll(/<name>(.+?)<\/name>\s*<arch>(.+?)<\/arch>\s*<version [^>]*\bver="(.+?)"/g);
    const unpack = primary.endsWith('.zst') ? zlib.zstdDecompressSync : zlib.gunzipSync;
    if (unpack === undefined)
      throw new Error(`${repository}/${primary}: reading a zstd-compressed index needs Node.js 22.15 or later`);
    return client.read(`${repository}/${primary}`, (body) => findPackages(unpack(body)), nonEmptyLines(/./));
  });

  /** Lists a repository's packages, each as `name arch version` without the package revision. */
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
    return (await client.readIfPresent(`${repository}/Packages`, parse, nonEmptyLines(/^\S+ \S+ \S+$/))) ?? [];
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

    /** Checks that the repository has the package in any version. */
    async anyRpm(repository, name) {
      const packages = await listRpms(repository);
      return report(
        packages.some((line) => line.startsWith(`${name} `)),
        `${name} in ${repository}`,
      );
    },

    /** Checks that a publisher's checksum file contains `expected`, which is a file name or a pinned checksum. */
    async checksum(url, expected) {
      const lines = await client.readIfPresent(url, splitLines, nonEmptyLines(/^[0-9a-f]{64}\b/));
      if (lines === undefined) return [url];
      const words = lines.flatMap((line) => line.split(/[\s*/]+/));
      return report(expected === undefined || words.includes(expected), `${expected} in ${url}`);
    },

    /** Checks the Terraform registry's entry for one build of a provider, and the file that it points to. */
    async provider(url) {
      const entry = await client.readIfPresent(url, JSON.parse, z.object({ download_url: z.url() }));
      return entry === undefined ? [url] : file(entry.download_url);
    },

    /** Checks every image in a file that lists one on each line. */
    async imageList(url) {
      const images = await client.readIfPresent(url, splitLines, nonEmptyLines(/^[\w./-]+[:@][\w.:@-]+$/));
      return images === undefined ? [url] : collect(images.map(image));
    },
  };
}

// Reads the publishers' release lists. Everything is validated here, because it ends up in source code.
import jsYaml from 'js-yaml';
import * as z from 'zod';

const WEBSITE = 'https://raw.githubusercontent.com/kubernetes/website/main/data/releases';
const KIND_RELEASES = 'https://api.github.com/repos/kubernetes-sigs/kind/releases?per_page=100';
const CHANNELS = {
  k3s: {
    repository: 'k3s-io/k3s',
    url: 'https://update.k3s.io/v1-release/channels',
    tagFormat: /^v1\.\d+\.\d+\+k3s\d+$/,
  },
  rke2: {
    repository: 'rancher/rke2',
    url: 'https://update.rke2.io/v1-release/channels',
    tagFormat: /^v1\.\d+\.\d+\+rke2r\d+$/,
  },
};
// Only list items match, because the text around them quotes images of other releases as examples.
const LISTED_IMAGE = /^\s*[-*] (?:[v\d.]+: *)?`?kindest\/node:(v1\.\d+\.\d+)@sha256:([0-9a-f]{64})\b/gm;

const nonEmptyArray = (item) => z.array(item).min(1);
const branch = z.object({ release: z.string().regex(/^1\.\d+$/), endOfLifeDate: z.iso.date() });
const endedBranch = branch.extend({ finalPatchRelease: z.string().regex(/^1\.\d+\.\d+$/) });

// Every value stays a string, so that an unquoted 1.30 does not become 1.3.
const parseYaml = (body) => jsYaml.load(String(body), { schema: jsYaml.FAILSAFE_SCHEMA });

async function readKubernetesReleases(client) {
  const [{ schedules }, { branches }] = await Promise.all([
    client.read(`${WEBSITE}/schedule.yaml`, parseYaml, z.object({ schedules: nonEmptyArray(branch) })),
    client.read(`${WEBSITE}/eol.yaml`, parseYaml, z.object({ branches: nonEmptyArray(endedBranch) })),
  ]);
  const supported = schedules.map(async ({ release, endOfLifeDate: endOfLife }) => {
    // The schedule's list of patches is maintained manually and lags behind. It may also name an unreleased minor.
    const tagFormat = z
      .string()
      .regex(/^v1\.\d+\.\d+$/)
      .startsWith(`v${release}.`);
    const marker = `https://dl.k8s.io/release/stable-${release}.txt`;
    const tag = await client.readIfPresent(marker, (body) => String(body).trim(), tagFormat);
    return tag === undefined ? [] : [{ tag, endOfLife }];
  });
  const released = (await Promise.all(supported)).flat();
  if (released.length === 0)
    throw new Error('dl.k8s.io has no release for any minor in the Kubernetes release schedule');
  const ended = branches.map(({ finalPatchRelease, endOfLifeDate }) => ({
    tag: `v${finalPatchRelease}`,
    endOfLife: endOfLifeDate,
  }));
  return [...released, ...ended];
}

function readChannelTags(client, { url, tagFormat }) {
  // A minor's channel has no `latest` before its first release.
  const channels = z.object({ data: z.array(z.object({ id: z.string(), latest: z.string().optional() })) });
  const listTags = ({ data }) =>
    data.filter(({ id, latest = '' }) => /^v1\.\d+$/.test(id) && tagFormat.test(latest)).map(({ latest }) => latest);
  return client.read(url, JSON.parse, channels.transform(listTags).pipe(nonEmptyArray(z.string())));
}

const githubRelease = z.object({
  tag_name: z.string(),
  body: z.string().nullish(),
  draft: z.boolean(),
  prerelease: z.boolean(),
});
const isFinal = ({ draft, prerelease }) => !draft && !prerelease;

/** Yields a minor's tags a page at a time, newest page first. A channel names only the newest tag. */
export async function* listRancherTags(client, product, minor) {
  const { repository, tagFormat } = CHANNELS[product];
  const url = `https://api.github.com/repos/${repository}/releases?per_page=100`;
  for await (const page of client.readPages(url, z.array(githubRelease))) {
    const releases = page.filter(({ tag_name: tag }) => tagFormat.test(tag) && tag.startsWith(`v1.${minor}.`));
    yield releases.filter(isFinal).map(({ tag_name: tag }) => tag);
    // The later pages are older than the minor's first release.
    if (releases.some(({ tag_name: tag }) => /\.0\+(k3s|rke2r)1$/.test(tag))) return;
  }
}

/** Reads only the first page, because only the newest releases of kind are used. */
function readKindImages(client) {
  const listImages = ({ tag_name: kind, body }) =>
    /^v\d+\.\d+\.\d+$/.test(kind)
      ? [...(body ?? '').matchAll(LISTED_IMAGE)].map(([, tag, digest]) => ({ tag, digest, kind }))
      : [];
  const images = z.array(githubRelease).transform((releases) => releases.filter(isFinal).flatMap(listImages));
  return client.read(KIND_RELEASES, JSON.parse, images.pipe(nonEmptyArray(z.unknown())));
}

/** Reads the index of a chart's repository. `entries` is keyed by chart name. */
async function readChartIndex(client, { name, repository }) {
  const url = `${repository.replace(/\/$/, '')}/index.yaml`;
  const entries = nonEmptyArray(
    z.object({ version: z.string(), appVersion: z.string().optional(), urls: nonEmptyArray(z.string()) }),
  );
  const index = z.object({ entries: z.object({ [name]: entries }).catchall(entries.catch([])) });
  return { url, entries: (await client.read(url, parseYaml, index)).entries };
}

async function resolveProperties(promises) {
  return Object.fromEntries(
    await Promise.all(Object.entries(promises).map(async ([key, promise]) => [key, await promise])),
  );
}

export function readUpstream(client, addons) {
  const charts = addons
    // An OCI registry has no index, so the releases of such a chart are added by hand.
    .filter(({ installer }) => installer?.chart?.repository.startsWith('https://'))
    .map(({ name, installer }) => [name, readChartIndex(client, installer.chart)]);
  return resolveProperties({
    kubernetes: readKubernetesReleases(client),
    k3s: readChannelTags(client, CHANNELS.k3s),
    rke2: readChannelTags(client, CHANNELS.rke2),
    kind: readKindImages(client),
    charts: resolveProperties(Object.fromEntries(charts)),
  });
}

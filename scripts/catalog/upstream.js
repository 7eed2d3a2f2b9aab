// Reads what the publishers list. Everything is checked for its form here, since it ends up in source code.
import jsYaml from 'js-yaml';
import * as z from 'zod';

const WEBSITE = 'https://raw.githubusercontent.com/kubernetes/website/main/data/releases';
const KIND_RELEASES = 'https://api.github.com/repos/kubernetes-sigs/kind/releases?per_page=100';
const CHANNELS = {
  k3s: { repository: 'k3s-io/k3s', url: 'https://update.k3s.io/v1-release/channels', form: /^v1\.\d+\.\d+\+k3s\d+$/ },
  rke2: {
    repository: 'rancher/rke2',
    url: 'https://update.rke2.io/v1-release/channels',
    form: /^v1\.\d+\.\d+\+rke2r\d+$/,
  },
};
// Only list items: the prose around them quotes images of other releases as examples.
const LISTED_IMAGE = /^\s*[-*] (?:[v\d.]+: *)?`?kindest\/node:(v1\.\d+\.\d+)@sha256:([0-9a-f]{64})\b/gm;

const some = (item) => z.array(item).min(1);
const branch = z.object({ release: z.string().regex(/^1\.\d+$/), endOfLifeDate: z.iso.date() });
const endedBranch = branch.extend({ finalPatchRelease: z.string().regex(/^1\.\d+\.\d+$/) });

// Every value stays text: an unquoted 1.30 is not 1.3.
const fromYaml = (body) => jsYaml.load(String(body), { schema: jsYaml.FAILSAFE_SCHEMA });

async function kubernetes(client) {
  const [{ schedules }, { branches }] = await Promise.all([
    client.read(`${WEBSITE}/schedule.yaml`, fromYaml, z.object({ schedules: some(branch) })),
    client.read(`${WEBSITE}/eol.yaml`, fromYaml, z.object({ branches: some(endedBranch) })),
  ]);
  const supported = schedules.map(async ({ release, endOfLifeDate: endOfLife }) => {
    // The schedule's own list of patches is kept by hand and lags. It may also name a minor that is not out yet.
    const form = z
      .string()
      .regex(/^v1\.\d+\.\d+$/)
      .startsWith(`v${release}.`);
    const marker = `https://dl.k8s.io/release/stable-${release}.txt`;
    const tag = await client.readIfPresent(marker, (body) => String(body).trim(), form);
    return tag === undefined ? [] : [{ tag, endOfLife }];
  });
  const released = (await Promise.all(supported)).flat();
  if (released.length === 0) throw new Error('dl.k8s.io names no release of any minor in the schedule');
  const ended = branches.map(({ finalPatchRelease, endOfLifeDate }) => ({
    tag: `v${finalPatchRelease}`,
    endOfLife: endOfLifeDate,
  }));
  return [...released, ...ended];
}

function channelTags(client, { url, form }) {
  // A minor's channel has no `latest` before its first release.
  const channels = z.object({ data: z.array(z.object({ id: z.string(), latest: z.string().optional() })) });
  const tagsOf = ({ data }) =>
    data.filter(({ id, latest = '' }) => /^v1\.\d+$/.test(id) && form.test(latest)).map(({ latest }) => latest);
  return client.read(url, JSON.parse, channels.transform(tagsOf).pipe(some(z.string())));
}

const githubRelease = z.object({
  tag_name: z.string(),
  body: z.string().nullish(),
  draft: z.boolean(),
  prerelease: z.boolean(),
});
const isFinal = ({ draft, prerelease }) => !draft && !prerelease;

/** A minor's tags, a page at a time and the latest page first. A channel names only the newest. */
export async function* listRancherTags(client, product, minor) {
  const { repository, form } = CHANNELS[product];
  const url = `https://api.github.com/repos/${repository}/releases?per_page=100`;
  for await (const page of client.readPages(url, z.array(githubRelease))) {
    const releases = page.filter(({ tag_name: tag }) => form.test(tag) && tag.startsWith(`v1.${minor}.`));
    yield releases.filter(isFinal).map(({ tag_name: tag }) => tag);
    // The later pages are older than the minor's first release.
    if (releases.some(({ tag_name: tag }) => /\.0\+(k3s|rke2r)1$/.test(tag))) return;
  }
}

/** One page is enough: only the newest releases of kind are taken. */
function kindImages(client) {
  const imagesOf = ({ tag_name: kind, body }) =>
    /^v\d+\.\d+\.\d+$/.test(kind)
      ? [...(body ?? '').matchAll(LISTED_IMAGE)].map(([, tag, digest]) => ({ tag, digest, kind }))
      : [];
  const images = z.array(githubRelease).transform((releases) => releases.filter(isFinal).flatMap(imagesOf));
  return client.read(KIND_RELEASES, JSON.parse, images.pipe(some(z.unknown())));
}

/** Reads the index of a chart's repository. `entries` are by the charts' names. */
async function readChartIndex(client, { name, repository }) {
  const url = `${repository.replace(/\/$/, '')}/index.yaml`;
  const entries = some(z.object({ version: z.string(), appVersion: z.string().optional(), urls: some(z.string()) }));
  const index = z.object({ entries: z.object({ [name]: entries }).catchall(entries.catch([])) });
  return { url, entries: (await client.read(url, fromYaml, index)).entries };
}

async function allOf(promises) {
  return Object.fromEntries(await Promise.all(Object.entries(promises).map(async ([key, one]) => [key, await one])));
}

export function readUpstream(client, addons) {
  const charts = addons
    .filter(({ installer }) => installer?.chart)
    .map(({ name, installer }) => [name, readChartIndex(client, installer.chart)]);
  return allOf({
    kubernetes: kubernetes(client),
    k3s: channelTags(client, CHANNELS.k3s),
    rke2: channelTags(client, CHANNELS.rke2),
    kind: kindImages(client),
    charts: allOf(Object.fromEntries(charts)),
  });
}

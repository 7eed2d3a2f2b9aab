// Merges upstream's lists into the tables, taking the newest publicly installable release of each minor or series.

function describeMissing(table, version, missing) {
  const [first, ...others] = new Set(missing);
  return `${table}: ${version} lacks ${first}${others.length > 0 ? `, and ${others.length} more` : ''}`;
}

/** Lists a tag and the patch releases before it: `v1.30.2`, `v1.30.1`, `v1.30.0`. */
function listPatchesFrom(tag) {
  const patch = Number(tag.split('.')[2]);
  return Array.from({ length: patch + 1 }, (_, offset) => tag.replace(/\d+$/, patch - offset));
}

export async function merge(catalog, upstream, downloads) {
  const { isAtLeast, parseMinor, isPaidRelease } = catalog;
  const newestFirst = (a, b) => Number(isAtLeast(b, a)) - Number(isAtLeast(a, b));
  const [skipped, broken, manualTasks] = [[], [], []];

  /** Returns the first candidate whose downloads are all public. A minor or series that has a pin is never dropped. */
  async function findInstallable(table, pinned, candidates, check) {
    const reasons = new Map();
    let installable;
    for await (const version of candidates) {
      if (reasons.has(version)) continue;
      const missing = await check(version);
      if (missing.length === 0) {
        installable = version;
        break;
      }
      reasons.set(version, describeMissing(table, version, missing));
    }
    if (installable === undefined && pinned !== undefined) broken.push(reasons.get(pinned));
    else skipped.push(...reasons.values());
    return installable ?? pinned;
  }

  /** Chooses one tag for each minor, down to the table's oldest. `listOlder` yields pages of fallback tags. */
  async function chooseTags(table, current, listed, listOlder, check) {
    const all = [...current, ...listed]
      .filter((tag) => parseMinor(tag) >= parseMinor(current.at(-1)))
      .sort(newestFirst);
    const tags = [...new Set(all.map(parseMinor))].map((minor) => {
      const [newest, pinned] = [all, current].map((tags) => tags.find((tag) => parseMinor(tag) === minor));
      async function* listCandidates() {
        yield newest;
        for await (const page of listOlder(newest)) {
          for (const tag of page.filter((tag) => isAtLeast(newest, tag)).sort(newestFirst)) {
            // The pinned tag is tried even if the publisher's list lacks it.
            if (pinned !== undefined && isAtLeast(pinned, tag)) yield pinned;
            yield tag;
          }
        }
        if (pinned !== undefined) yield pinned;
      }
      return findInstallable(table, pinned, listCandidates(), check);
    });
    return (await Promise.all(tags)).filter((tag) => tag !== undefined);
  }

  async function chooseKubernetes() {
    const [current, listed] = [catalog.KUBERNETES, upstream.kubernetes].map((rows) => rows.map(({ tag }) => tag));
    const tags = await chooseTags(
      'KUBERNETES',
      current,
      listed,
      (tag) => [listPatchesFrom(tag)],
      downloads.checkKubernetes,
    );
    return tags.map((tag) => {
      const minor = parseMinor(tag);
      const listEndOfLifeDates = (rows) =>
        rows.filter((row) => parseMinor(row.tag) === minor).map(({ endOfLife }) => endOfLife);
      // Upstream has a separate row for a patch released after the end of life, but support ended on the earliest date.
      const [endOfLife] = [
        ...listEndOfLifeDates(upstream.kubernetes).sort(),
        ...listEndOfLifeDates(catalog.KUBERNETES),
      ];
      if (minor > catalog.KUBERNETES[0].minor)
        manualTasks.push(
          `Kubernetes 1.${minor} is new: add the APIs, flags and feature gates that it removes, and check the add-ons' ranges.`,
        );
      return { minor, tag, endOfLife };
    });
  }

  async function chooseRancher(table, id) {
    const listOlder = (tag) => upstream.listTags(id, parseMinor(tag));
    const tags = await chooseTags(table, catalog[table], upstream[id], listOlder, (tag) =>
      downloads.checkRancher(id, tag),
    );
    const withdrawn = catalog[table].filter(
      (pin) => !tags.some((tag) => parseMinor(tag) === parseMinor(pin) && isAtLeast(tag, pin)),
    );
    for (const pin of withdrawn.filter((pin) => !isPaidRelease(pin)))
      manualTasks.push(`Existing locks may name ${pin}. If it is for paying customers only, add it to PAID_RELEASES.`);
    return tags;
  }

  /** Keeps the older images, because an older kind needs them. */
  async function chooseKindImages() {
    const current = catalog.KIND_IMAGES;
    const [newestKind] = current.map(({ kind }) => kind).sort(newestFirst);
    const getImageKey = ({ tag, kind }) => `${tag} ${kind}`;
    const added = upstream.kind.filter(
      ({ tag, kind }) => isAtLeast(kind, newestKind) && parseMinor(tag) >= parseMinor(current.at(-1).tag),
    );
    // If two images have the same tag and kind release, the one from the table comes first.
    const all = [
      ...new Map([...current, ...added].map((image) => [getImageKey(image) + image.digest, image])).values(),
    ];
    const missing = await Promise.all(all.map(downloads.checkKindImage));
    const usable = all.filter((_, index) => missing[index].length === 0);
    for (const [index, image] of all.entries()) {
      if (usable.includes(image)) continue;
      const isNeeded = current.includes(image) && !usable.some(({ tag }) => parseMinor(tag) === parseMinor(image.tag));
      (isNeeded ? broken : skipped).push(
        describeMissing('KIND_IMAGES', `${image.tag} for kind ${image.kind}`, missing[index]),
      );
    }
    return usable
      .filter((image) => usable.find((other) => getImageKey(other) === getImageKey(image)) === image)
      .sort((a, b) => newestFirst(getImageKey(a), getImageKey(b)));
  }

  function chooseCharts(addon) {
    const { name: table, installer } = addon;
    const getSeries = (version) => version.replace(/\.\d+$/, '');
    const listed = upstream.charts[table].entries[installer.chart.name].map(({ version }) => version);
    const versions = [
      ...listed.filter((version) => /^v?\d+\.\d+\.\d+$/.test(version)),
      ...catalog[table].map(({ version }) => version),
    ].sort(newestFirst);
    if (getSeries(versions[0]) !== getSeries(catalog[table][0].version))
      manualTasks.push(
        `${table} has ${versions[0]}: compare the chart's values, and add it with its range of Kubernetes versions.`,
      );
    return Promise.all(
      catalog[table].map(async (row) => {
        const patches = versions.filter((version) => getSeries(version) === getSeries(row.version));
        const check = (version) => downloads.checkChart(addon, { ...row, version });
        return { ...row, version: await findInstallable(table, row.version, patches, check) };
      }),
    );
  }

  // The tables are merged one at a time, so that the report's lines stay grouped by table.
  const tables = {
    KUBERNETES: await chooseKubernetes(),
    K3S_RELEASES: await chooseRancher('K3S_RELEASES', 'k3s'),
    RKE2_RELEASES: await chooseRancher('RKE2_RELEASES', 'rke2'),
    KIND_IMAGES: await chooseKindImages(),
  };
  for (const addon of catalog.ADDONS.filter(({ name }) => name in upstream.charts))
    tables[addon.name] = await chooseCharts(addon);
  broken.push(...[...new Set(await downloads.checkManualPins())].map((download) => `Missing: ${download}`));
  return { tables, skipped, broken, manualTasks };
}

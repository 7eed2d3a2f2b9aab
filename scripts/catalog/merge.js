// What the tables become with upstream's lists: the newest release of each minor or line that the public can install.

function describeMissing(table, version, missing) {
  const [first, ...others] = new Set(missing);
  return `${table}: ${version} lacks ${first}${others.length > 0 ? `, and ${others.length} more` : ''}`;
}

/** `v1.30.2`, `v1.30.1`, `v1.30.0`. */
function listPatchesFrom(tag) {
  const patch = Number(tag.split('.')[2]);
  return Array.from({ length: patch + 1 }, (_, back) => tag.replace(/\d+$/, patch - back));
}

export async function merge(catalog, upstream, downloads) {
  const { isAtLeast, parseMinor, isPaidRelease } = catalog;
  const newestFirst = (a, b) => Number(isAtLeast(b, a)) - Number(isAtLeast(a, b));
  const [skipped, broken, forAPerson] = [[], [], []];

  /** The first of `candidates` that lacks nothing. A minor or line that has a pin is never dropped. */
  async function findInstallable(table, pinned, candidates, check) {
    const reasons = new Map();
    let found;
    for await (const version of candidates) {
      if (reasons.has(version)) continue;
      const missing = await check(version);
      if (missing.length === 0) {
        found = version;
        break;
      }
      reasons.set(version, describeMissing(table, version, missing));
    }
    if (found === undefined && pinned !== undefined) broken.push(reasons.get(pinned));
    else skipped.push(...reasons.values());
    return found ?? pinned;
  }

  /** One tag for each minor, down to the table's oldest. `listOlder` gives pages of the tags to fall back to. */
  async function chooseTags(table, own, listed, listOlder, check) {
    const all = [...own, ...listed].filter((tag) => parseMinor(tag) >= parseMinor(own.at(-1))).sort(newestFirst);
    const tags = [...new Set(all.map(parseMinor))].map((minor) => {
      const [newest, pinned] = [all, own].map((tags) => tags.find((tag) => parseMinor(tag) === minor));
      async function* listCandidates() {
        yield newest;
        for await (const page of listOlder(newest)) {
          for (const tag of page.filter((tag) => isAtLeast(newest, tag)).sort(newestFirst)) {
            // The pin has its turn also where the publisher's list lacks it.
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
    const [own, listed] = [catalog.KUBERNETES, upstream.kubernetes].map((rows) => rows.map(({ tag }) => tag));
    const tags = await chooseTags(
      'KUBERNETES',
      own,
      listed,
      (tag) => [listPatchesFrom(tag)],
      downloads.checkKubernetes,
    );
    return tags.map((tag) => {
      const minor = parseMinor(tag);
      const daysIn = (rows) => rows.filter((row) => parseMinor(row.tag) === minor).map(({ endOfLife }) => endOfLife);
      // A patch after the end has a row of its own upstream, but support ended on the first day.
      const [endOfLife] = [...daysIn(upstream.kubernetes).sort(), ...daysIn(catalog.KUBERNETES)];
      if (minor > catalog.KUBERNETES[0].minor)
        forAPerson.push(`Kubernetes 1.${minor} is new: add what it removes, and check the add-ons' ranges.`);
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
      forAPerson.push(`Locks may hold ${pin}: if it is for paying customers only, add it to PAID_RELEASES.`);
    return tags;
  }

  /** Older images stay, since an older kind needs them. */
  async function chooseKindImages() {
    const own = catalog.KIND_IMAGES;
    const [newestKind] = own.map(({ kind }) => kind).sort(newestFirst);
    const keyOf = ({ tag, kind }) => `${tag} ${kind}`;
    const added = upstream.kind.filter(
      ({ tag, kind }) => isAtLeast(kind, newestKind) && parseMinor(tag) >= parseMinor(own.at(-1).tag),
    );
    // Of two with the same tag and kind, the table's comes first.
    const all = [...new Map([...own, ...added].map((image) => [keyOf(image) + image.digest, image])).values()];
    const missing = await Promise.all(all.map(downloads.checkKindImage));
    const usable = all.filter((_, index) => missing[index].length === 0);
    for (const [index, image] of all.entries()) {
      if (usable.includes(image)) continue;
      const isNeeded = own.includes(image) && !usable.some(({ tag }) => parseMinor(tag) === parseMinor(image.tag));
      (isNeeded ? broken : skipped).push(
        describeMissing('KIND_IMAGES', `${image.tag} for kind ${image.kind}`, missing[index]),
      );
    }
    return usable
      .filter((image) => usable.find((other) => keyOf(other) === keyOf(image)) === image)
      .sort((a, b) => newestFirst(keyOf(a), keyOf(b)));
  }

  function chooseCharts(addon) {
    const { name: table, installer } = addon;
    const lineOf = (version) => version.replace(/\.\d+$/, '');
    const listed = upstream.charts[table].entries[installer.chart.name].map(({ version }) => version);
    const versions = [
      ...listed.filter((version) => /^v?\d+\.\d+\.\d+$/.test(version)),
      ...catalog[table].map(({ version }) => version),
    ].sort(newestFirst);
    if (lineOf(versions[0]) !== lineOf(catalog[table][0].version))
      forAPerson.push(`${table} has ${versions[0]}: compare its values, and add it with its range.`);
    return Promise.all(
      catalog[table].map(async (row) => {
        const patches = versions.filter((version) => lineOf(version) === lineOf(row.version));
        const check = (version) => downloads.checkChart(addon, { ...row, version });
        return { ...row, version: await findInstallable(table, row.version, patches, check) };
      }),
    );
  }

  // One table after the other, so that the lines of the report stay together by table.
  const tables = {
    KUBERNETES: await chooseKubernetes(),
    K3S_RELEASES: await chooseRancher('K3S_RELEASES', 'k3s'),
    RKE2_RELEASES: await chooseRancher('RKE2_RELEASES', 'rke2'),
    KIND_IMAGES: await chooseKindImages(),
  };
  for (const addon of catalog.ADDONS.filter(({ name }) => name in upstream.charts))
    tables[addon.name] = await chooseCharts(addon);
  broken.push(...[...new Set(await downloads.checkManualPins())].map((what) => `Missing: ${what}`));
  return { tables, skipped, broken, forAPerson };
}

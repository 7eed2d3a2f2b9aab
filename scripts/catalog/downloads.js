// Checks everything that installing a release downloads. Each function returns what is not publicly available.
import { collect } from './checks.js';

const ARCHITECTURES = ['amd64', 'arm64'];
const RPM_ARCHITECTURES = { amd64: 'x86_64', arm64: 'aarch64' };
const PLATFORMS = ['linux', 'darwin'].flatMap((system) => ARCHITECTURES.map((arch) => `${system}-${arch}`));
const KUBEADM_BINARIES = ['kubeadm', 'kubelet', 'kubectl'];
const KUBERNETES_IMAGES = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy'];
const RKE2_PACKAGES = ['rke2-common', 'rke2-server', 'rke2-agent'];
const FIRST_PACKAGED_MINOR = 24;

/** `product` is kubeusher's own code, so the check covers the files and architectures that it really uses. */
export function createDownloadChecks(check, catalog, product, chartIndexes) {
  const { ADDONS, parseMinor } = catalog;

  /** Lists each CNI and each ingress that the release bundles, because RKE2 has an image archive for each. */
  function listBundledChoices({ addons }, release) {
    const [cni, ingress] = [addons.chooseCni('default', release, false), addons.chooseIngress('default', release)];
    return [
      ...product.CNIS.map((name) => ({ ingress, cni: addons.chooseCni(name, release, false) })),
      ...product.INGRESSES.map((name) => ({ cni, ingress: addons.chooseIngress(name, release) })),
    ].filter((choice) => choice.cni?.bundled && choice.ingress?.bundled);
  }

  function checkRke2Rpms(release) {
    const version = release.tag.slice(1).replace('+', '~');
    return product.listRpmRepositories(release).flatMap((folder) => {
      const repository = `https://rpm.rancher.io/rke2/latest/1.${release.minor}/${folder}`;
      return RKE2_PACKAGES.map((name) => check.rpm(repository, name, folder.split('/').at(-1), version));
    });
  }

  function checkSelinuxPolicies() {
    const policies = Object.values(product.DISTROS).flatMap(
      (distro) => distro.security.getSelinuxPolicy?.(distro.releases[0]) ?? [],
    );
    return policies.flatMap(({ package: name, repository }) =>
      product.SELINUX_BUILDS[name].map((build) => check.anyRpm(`${repository}/${build}/noarch`, name)),
    );
  }

  function checkRancher(id, tag) {
    if (catalog.isPaidRelease(tag)) return ['public files, according to PAID_RELEASES'];
    const [distro, release] = [product.DISTROS[id], { minor: parseMinor(tag), tag }];
    const checkFiles = ({ checksums, binary, images }) => [
      check.checksum(checksums.from, binary.from.split('/').at(-1)),
      check.file(binary.from),
      ...images.flatMap(({ from }) => [
        check.file(from),
        // Without artifacts, the nodes pull the images that the archive holds.
        check.imageList(id === 'k3s' ? from.replace(/[^/]+$/, 'k3s-images.txt') : from.replace(/\.tar[.\w]*$/, '.txt')),
      ]),
    ];
    const files = distro.requirements
      .listArchitectures(release)
      .flatMap((arch) =>
        listBundledChoices(distro, release).map((choice) =>
          product.listReleaseFiles(id, { release, artifactFiles: [], ...choice }, { facts: { arch } }),
        ),
      );
    return collect([...files.flatMap(checkFiles), ...(id === 'rke2' ? checkRke2Rpms(release) : [])]);
  }

  function checkKubernetes(tag) {
    const repository = `https://pkgs.k8s.io/core:/stable:/v1.${parseMinor(tag)}`;
    const checkBinary = (name, arch) => [
      check.file(`https://dl.k8s.io/release/${tag}/bin/linux/${arch}/${name}`),
      ...(parseMinor(tag) < FIRST_PACKAGED_MINOR
        ? []
        : [
            check.deb(`${repository}/deb`, name, arch, tag.slice(1)),
            check.rpm(`${repository}/rpm`, name, RPM_ARCHITECTURES[arch], tag.slice(1)),
          ]),
    ];
    return collect([
      ...KUBEADM_BINARIES.flatMap((name) => ARCHITECTURES.flatMap((arch) => checkBinary(name, arch))),
      ...KUBERNETES_IMAGES.map((name) => check.image(`registry.k8s.io/${name}:${tag}`)),
    ]);
  }

  function checkTool(name, version, checksums = {}) {
    const downloads = PLATFORMS.flatMap((platform) => product.findToolDownload(name, version, platform) ?? []);
    return collect(
      downloads.flatMap(({ url, checksumUrl, platform }) => [
        check.file(url),
        check.checksum(checksumUrl, checksums[version]?.[platform]),
      ]),
    );
  }

  function checkChartArchive({ url: indexUrl, entries }, name, version) {
    const entry = entries[name]?.find((other) => other.version === version);
    if (entry === undefined) return [`${name} ${version} in ${indexUrl}`];
    const url = new URL(entry.urls[0], indexUrl).href;
    return url.startsWith('oci://') ? check.image(url.slice('oci://'.length)) : check.file(url);
  }

  function checkAddonDownloads({ installer }, release, index, appVersion) {
    const { images = [], urls = [], charts = [] } = installer?.listDownloads?.(release, appVersion) ?? {};
    return [
      ...images.map((image) => check.image(image)),
      ...urls.map((url) => check.file(url)),
      ...charts.map((name) => checkChartArchive(index, name, release.version)),
    ];
  }

  /** Canal shares Calico's releases, so a release must work for both. */
  const listWithSameReleases = ({ releases }) => ADDONS.filter((other) => other.releases === releases);

  function checkChart(addon, release) {
    const [index, { name }] = [chartIndexes[addon.name], addon.installer.chart];
    const entry = index.entries[name].find(({ version }) => version === release.version);
    const users = entry === undefined ? [] : listWithSameReleases(addon);
    return collect([
      checkChartArchive(index, name, release.version),
      ...users.flatMap((user) => checkAddonDownloads(user, release, index, entry.appVersion)),
    ]);
  }

  /** Checks the releases that no chart repository lists. */
  function checkPinnedAddons() {
    return ADDONS.filter((addon) => !listWithSameReleases(addon).some(({ name }) => name in chartIndexes)).flatMap(
      (addon) => (addon.releases ?? []).flatMap((release) => checkAddonDownloads(addon, release)),
    );
  }

  function checkRke({ tag, rke, provider }) {
    const providers = 'https://registry.terraform.io/v1/providers/rancher/rke';
    return collect([
      checkTool('rke', rke),
      // The last number of the release's tag counts RKE's image sets, and is not part of the image's tag.
      check.image(`rancher/hyperkube:${tag.replace(/-\d+$/, '')}`),
      provider === null ? [] : check.provider(`${providers}/${provider}/download/linux/amd64`),
    ]);
  }

  function checkCniPlugins({ version, sha256 }) {
    const release = `https://github.com/containernetworking/plugins/releases/download/${version}`;
    return ARCHITECTURES.flatMap((arch) => {
      const url = `${release}/cni-plugins-linux-${arch}-${version}.tgz`;
      return [check.file(url), check.checksum(`${url}.sha256`, sha256[arch])];
    });
  }

  /** Checks the pins that are updated manually. */
  function checkManualPins() {
    const { HELM_CHECKSUMS, KUBECTL_CHECKSUMS } = catalog;
    return collect([
      ...catalog.RKE_RELEASES.filter(({ paid }) => !paid).map(checkRke),
      ...Object.keys(HELM_CHECKSUMS).map((version) => checkTool('helm', version, HELM_CHECKSUMS)),
      ...Object.keys(KUBECTL_CHECKSUMS).map((version) => checkTool('kubectl', version, KUBECTL_CHECKSUMS)),
      ...checkCniPlugins(catalog.CNI_PLUGINS),
      ...checkSelinuxPolicies(),
      ...checkPinnedAddons(),
      ...[catalog.RKE_CNI_PLUGINS_IMAGE, catalog.CONNECTIVITY_TEST_IMAGE].map(check.image),
    ]);
  }

  const checkKindImage = ({ tag, digest, kind }) =>
    collect([check.image(`kindest/node:${tag}@sha256:${digest}`), checkTool('kind', kind, catalog.KIND_CHECKSUMS)]);

  return { checkRancher, checkKubernetes, checkKindImage, checkChart, checkManualPins };
}

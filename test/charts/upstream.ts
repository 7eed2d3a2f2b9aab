import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAtLeast } from '../../src/catalog/versions.ts';
import { CACHE, getLabBinary, HELMS } from '../lab/programs.ts';
import { findGitDir, REPOSITORIES } from './checkouts.js';

export type AddonName = 'traefik' | 'nginx' | 'calico' | 'canal' | 'cilium' | 'flannel';

/** A chart or a manifest, as upstream publishes it. */
export interface Download {
  url: string;
  file: string;
  /** Absent for a plain manifest. */
  chart?: { name: string; version: string };
}

const FOLDER = join(CACHE, 'charts');

/** Reads upstream's releases from the clones in a folder, which it never changes. */
export class Upstream {
  private readonly downloads = new Map<string, Download[]>();
  private readonly versions = new Map<string, string[]>();

  constructor(private readonly dir: string) {}

  private git(addon: keyof typeof REPOSITORIES, ...args: string[]) {
    const gitDir = findGitDir(this.dir, REPOSITORIES[addon]);
    return execFileSync('git', ['--git-dir', gitDir, ...args], { maxBuffer: 1 << 28 });
  }

  private listVersions(addon: AddonName) {
    const [args, pattern] = {
      traefik: [['tag'], /^v([\d.]+)$/gm],
      nginx: [['tag'], /^(?:helm-chart|ingress-nginx)-([\d.]+)$/gm],
      calico: [['tag'], /^(v[\d.]+)$/gm],
      canal: [['tag'], /^(v[\d.]+)$/gm],
      cilium: [['ls-tree', '--name-only', 'HEAD'], /^cilium-([\d.]+)\.tgz$/gm],
    }[addon];
    if (!this.versions.has(addon))
      this.versions.set(
        addon,
        [...String(this.git(addon, ...args)).matchAll(pattern)].map(([, version]) => version),
      );
    return this.versions.get(addon);
  }

  /** The pinned version if the clone has it, or else the nearest patch release of its minor, if there is one. */
  findNearest(addon: AddonName, pinned: string): string | undefined {
    if (addon === 'flannel') return pinned;
    const series = pinned.replace(/\d+$/, '');
    const distance = (version: string) => Math.abs(Number(version.slice(series.length)) - Number(pinned.split('.')[2]));
    return this.listVersions(addon)
      .filter((version) => version.startsWith(series))
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  /** Caches the file that `make` writes, under the id of the git object that it is made from. */
  private cache(addon: keyof typeof REPOSITORIES, object: string, name: string, make: (scratch: string) => void) {
    const file = join(FOLDER, `${String(this.git(addon, 'rev-parse', object)).slice(0, 12)}-${name}`);
    if (existsSync(file)) return file;
    mkdirSync(FOLDER, { recursive: true });
    const scratch = mkdtempSync(join(FOLDER, 'unfinished-'));
    try {
      make(scratch);
      renameSync(join(scratch, name), file);
    } finally {
      rmSync(scratch, { recursive: true });
    }
    return file;
  }

  private copy(addon: keyof typeof REPOSITORIES, object: string, name: string) {
    return this.cache(addon, object, name, (scratch) =>
      writeFileSync(join(scratch, name), this.git(addon, 'cat-file', 'blob', object)),
    );
  }

  hasTag(addon: keyof typeof REPOSITORIES, tag: string) {
    return this.git(addon, 'tag', '--list', tag).length > 0;
  }

  /** `paths` are the chart's folder, and then those that it needs. `prepare` does what upstream's build does to them. */
  pack(
    addon: keyof typeof REPOSITORIES,
    tag: string,
    name: string,
    paths: string[],
    flags: string[] = [],
    prepare?: (root: string) => void,
  ) {
    return this.cache(addon, `refs/tags/${tag}`, name, (scratch) => {
      for (const path of paths) {
        const input = this.git(addon, 'archive', `--prefix=${path}/`, `refs/tags/${tag}:${path}`);
        execFileSync('tar', ['-x', '-C', scratch], { input });
      }
      prepare?.(scratch);
      execFileSync(getLabBinary(HELMS[3], 'helm'), ['package', paths[0], ...flags], { cwd: scratch, stdio: 'pipe' });
    });
  }

  private makeDownloads(addon: AddonName, version: string): Download[] {
    const chart = (repository: string, name: string, make: (archive: string) => string) => {
      const archive = `${name}-${version}.tgz`;
      return { url: `${repository}/${archive}`, file: make(archive), chart: { name, version } };
    };
    switch (addon) {
      case 'traefik':
        return [
          chart('https://traefik.github.io/charts', 'traefik', (name) =>
            this.pack(addon, `v${version}`, name, ['traefik']),
          ),
        ];
      case 'nginx': {
        const [tag] = String(
          this.git(addon, 'tag', '--list', `helm-chart-${version}`, `ingress-nginx-${version}`),
        ).split('\n');
        return [
          chart('https://kubernetes.github.io/ingress-nginx', 'ingress-nginx', (name) =>
            this.pack(addon, tag, name, ['charts/ingress-nginx']),
          ),
        ];
      }
      case 'calico': {
        // Calico's Makefile gives the charts their versions in the same way.
        const flags = ['--version', version, '--app-version', version];
        return ['tigera-operator', ...(isAtLeast(version, 'v3.32') ? ['crd.projectcalico.org.v1'] : [])].map((folder) =>
          chart('https://docs.tigera.io/calico/charts', folder, (name) =>
            this.pack(addon, version, name, [`charts/${folder}`, 'libcalico-go/config/crd'], flags),
          ),
        );
      }
      case 'canal': {
        const url = `https://raw.githubusercontent.com/projectcalico/calico/${version}/manifests/canal.yaml`;
        return [{ url, file: this.copy(addon, `refs/tags/${version}:manifests/canal.yaml`, 'canal.yaml') }];
      }
      case 'cilium':
        return [chart('https://helm.cilium.io', 'cilium', (name) => this.copy(addon, `HEAD:${name}`, name))];
      case 'flannel':
        return [];
    }
  }

  /** Returns one of RKE2's CNI charts, followed for Calico by its CRD chart, or `undefined` if the clone lacks one. */
  findRke2Downloads(cni: string, version: string): Download[] | undefined {
    // The packaged charts are on the branch main, which a clone does not check out.
    const branches = ['refs/remotes/origin/main', 'refs/heads/main'];
    const branch = String(
      this.git('rke2', 'for-each-ref', '--count=1', '--sort=-refname', '--format=%(refname)', ...branches),
    ).trim();
    const paths = branch ? String(this.git('rke2', 'ls-tree', '-r', '--name-only', branch, 'assets')).split('\n') : [];
    const downloads = [`rke2-${cni}`, ...(cni === 'calico' ? ['rke2-calico-crd'] : [])].map((name) => {
      const archive = `${name}-${version}.tgz`;
      const path = paths.find((candidate) => candidate.endsWith(`/${archive}`));
      const url = `https://rke2-charts.rancher.io/${path}`;
      return path && { url, file: this.copy('rke2', `${branch}:${path}`, archive), chart: { name, version } };
    });
    return downloads.includes(undefined) ? undefined : downloads;
  }

  /**
   * Returns everything that this release of an add-on publishes. The chart that takes the generated values is first.
   */
  getDownloads(addon: AddonName, version: string): Download[] {
    const key = `${addon} ${version}`;
    if (!this.downloads.has(key)) this.downloads.set(key, this.makeDownloads(addon, version));
    return this.downloads.get(key);
  }
}

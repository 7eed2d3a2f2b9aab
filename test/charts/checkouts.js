import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The repository that each add-on comes from. It is `null` if kubeusher writes the manifest itself. */
export const REPOSITORIES = {
  traefik: 'traefik/traefik-helm-chart',
  nginx: 'kubernetes/ingress-nginx',
  calico: 'projectcalico/calico',
  canal: 'projectcalico/calico',
  cilium: 'cilium/charts',
  flannel: null,
  rke2: 'rancher/rke2-charts',
  'kube-vip': null,
  metallb: 'metallb/metallb',
  'local-path': 'rancher/local-path-provisioner',
  longhorn: 'longhorn/longhorn',
  'cert-manager': 'cert-manager/cert-manager',
  registry: null,
  hello: null,
  'kubelet-csr-approver': 'postfinance/kubelet-csr-approver',
  'metrics-server': 'kubernetes-sigs/metrics-server',
};

/** The git directory of a repository's checkout or bare clone in `dir`, if there is one. */
export function findGitDir(dir, repository) {
  const [owner, name] = repository.split('/');
  return [repository, `${owner}-${name}`, name]
    .flatMap((folder) => [join(dir, folder, '.git'), join(dir, folder), join(dir, `${folder}.git`)])
    .find((path) => existsSync(path) && spawnSync('git', ['--git-dir', path, 'rev-parse']).status === 0);
}

/** The add-ons that a filter names, or all of them if it names none. */
export function selectAddons(words) {
  const all = Object.keys(REPOSITORIES);
  const named = all.filter((addon) => words.includes(addon));
  // Where the distribution has no metrics-server, the approver comes with it.
  const pair = ['metrics-server', 'kubelet-csr-approver'];
  if (pair.some((addon) => named.includes(addon))) named.push(...pair);
  return named.length > 0 ? named : all;
}

/** Whether a test is about a selected add-on, and has each of the filter's other words in its name. */
export function matchesFilter(words, addon, name) {
  const others = words.filter((word) => !Object.hasOwn(REPOSITORIES, word));
  return selectAddons(words).includes(addon) && others.every((word) => name.includes(word));
}

import { execFileSync } from 'node:child_process';
import { stringify } from 'yaml';
import type { Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { readAllFiles, writeFiles } from './folders.ts';

/** Returns a new secret for one field, made of the characters that the field allows. */
export type MakeSecret = (alphabet?: 'any' | 'url') => string;

const toBase64 = (text: string) => Buffer.from(text).toString('base64');

/** For each distribution, a spec that has a secret in every kind of field that can hold one. */
export const SPECS_WITH_SECRETS: Record<string, (makeSecret: MakeSecret) => Spec> = {
  k3s: (makeSecret) => ({
    distro: 'k3s',
    kubernetes: '1.33',
    nodes: [
      { name: 'a', role: 'control-plane', host: 'local', config: { 'etcd-arg': [`auth-token=${makeSecret()}`] } },
    ],
    config: {
      'datastore-endpoint': `postgres://db.example.com/k3s?sslmode=require&password=${makeSecret('url')}`,
      'kube-apiserver-arg': ['v=2', `oidc-client-secret=${makeSecret()}`],
    },
  }),
  rke2: (makeSecret) => ({
    distro: 'rke2',
    kubernetes: '1.33',
    config: {
      'kube-apiserver-extra-env': [
        `AWS_SECRET_ACCESS_KEY=${makeSecret()}`,
        `HTTPS_PROXY=http://me:${makeSecret('url')}@proxy.example.com:3128`,
      ],
    },
  }),
  kubeadm: (makeSecret) => ({
    distro: 'kubeadm',
    kubernetes: '1.33',
    config: {
      ClusterConfiguration: {
        apiServer: {
          extraEnvs: [{ name: 'VAULT_TOKEN', value: makeSecret() }],
          extraArgs: { 'oidc-client-secret': makeSecret() },
        },
      },
      KubeletConfiguration: { staticPodURLHeader: { Authorization: [`Bearer ${makeSecret('url')}`] } },
    },
  }),
  kind: (makeSecret) => ({
    distro: 'kind',
    kubernetes: '1.33',
    config: {
      containerdConfigPatches: [
        `[plugins.cri.registry.configs."registry.example.com".auth]\n  username = "me"\n  password = ${JSON.stringify(makeSecret())}\n`,
      ],
      kubeadmConfigPatches: [
        stringify({ kind: 'ClusterConfiguration', apiServer: { extraArgs: { 'api-key': makeSecret() } } }),
      ],
    },
  }),
  rke: (makeSecret) => ({
    distro: 'rke',
    kubernetes: '1.30',
    nodes: [{ name: 'a', role: 'control-plane', host: 'local', address: '192.0.2.1' }],
    config: {
      cloud_provider: { name: 'external', customCloudProvider: `[Global]\nlogin = ${makeSecret()}\n` },
      private_registries: [{ url: 'registry.example.com', ecr_credential_plugin: { aws_access_key_id: makeSecret() } }],
      services: {
        'kube-api': {
          secrets_encryption_config: {
            enabled: true,
            custom_config: {
              resources: [{ providers: [{ aescbc: { keys: [{ name: 'first', secret: makeSecret() }] } }] }],
            },
          },
        },
        kubelet: { extra_env: [`DB_PASSWORD=${makeSecret()}`] },
      },
      addons: [
        { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { a: toBase64(makeSecret()) } },
        {
          apiVersion: 'v1',
          kind: 'Secret',
          metadata: { name: 'b' },
          stringData: { b: `${makeSecret()}\n${makeSecret()}\n` },
        },
      ]
        .map((object) => stringify(object))
        .join('---\n'),
      addons_include: [`https://git.example.com/a.yaml?private_token=${makeSecret('url')}`],
    },
  }),
};

/** The prefix of every test secret. It fills whole base64 groups, so it can also be found when encoded. */
export const MARK = 'Zq7MaRk9x';
export const MARK_PATTERN = new RegExp(`${MARK}|${toBase64(MARK)}`);

/** Writes the folder as release 0.1.0 did, with the spec's secrets inline in its files. */
export function writeWithInlineSecrets(folder: string, spec: Spec) {
  const result = plan({ spec });
  if (result.cluster === null) throw new Error(result.findings[0]?.message);
  for (const { path, text } of result.files) {
    const hasCopy = !/^(\.git|facts\/|kubeusher\.lock)/.test(path);
    writeFiles(folder, { [path]: text, ...(hasCopy && { [`.kubeusher/base/${path}`]: text }) });
  }
}

/** Reads the files that `git add .` would stage, keyed by path. */
export function readShareableFiles(folder: string) {
  const git = (...args: string[]) => execFileSync('git', ['-C', folder, ...args], { encoding: 'utf8' });
  git('init', '--quiet', '--template=');
  const paths = git('ls-files', '-z', '--others', '--exclude-per-directory=.gitignore').split('\0');
  return Object.fromEntries(Object.entries(readAllFiles(folder)).filter(([path]) => paths.includes(path)));
}

/** Lists the lines that contain a test secret, each prefixed with the name of its text. */
export function listLeaks(texts: Record<string, string>) {
  return Object.entries(texts).flatMap(([name, text]) =>
    text.split('\n').flatMap((line) => (MARK_PATTERN.test(line) ? `${name}: ${line.slice(0, 300)}` : [])),
  );
}

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, writeFiles } from '../support/folders.ts';
import type { ControlPlane } from './control-plane.ts';

export const ENFORCE = 'pod-security.kubernetes.io/enforce';
export const PLAIN_POD = { containers: [{ name: 'main', image: 'example.invalid/app:1' }] };

export const toYaml = (...objects: object[]) => objects.map((object) => stringify(object)).join('---\n');

export function namespace(name: string, labels?: object) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

export function configMap(name: string, namespace?: string, data: object = { owner: 'the folder' }) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

export const CLAIM_SPEC = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };

export function claim(name: string, namespace?: string) {
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name, namespace }, spec: CLAIM_SPEC };
}

export function binding(name: string) {
  const apiGroup = 'rbac.authorization.k8s.io';
  return {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name },
    roleRef: { apiGroup, kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ apiGroup, kind: 'Group', name }],
  };
}

export function ingressClass(name: string) {
  const annotations = { 'ingressclass.kubernetes.io/is-default-class': 'true' };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name, annotations },
    spec: { controller: `example.com/${name}` },
  };
}

export function buildCrd(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: { group: 'example.com', scope: 'Namespaced', names: { plural, kind }, versions },
  };
}

/** Creates helpers that act as the folder's user, and as the other users of the same cluster. */
export function createClusterUsers(lab: () => ControlPlane) {
  const get = async (...args: string[]) =>
    JSON.parse((await lab().kubectl(['get', ...args, '--ignore-not-found', '--output', 'json'])) || 'null');
  const helm = (...args: string[]) => execa('helm', args, { env: lab().env, extendEnv: false });
  const inFolder = (path: string, env: NodeJS.ProcessEnv = lab().env) => {
    const run = (...args: string[]) => kubeusher(path, [...args, '--json'], env);
    return {
      path,
      run,
      apply: (...args: string[]) => run('apply', '--yes', '--no-wait', ...args),
      destroy: () => run('destroy', '--yes'),
      write: (...objects: object[]) => writeFiles(path, { 'app.yaml': toYaml(...objects) }),
      change: (keys: object) => edit(join(path, 'kubeusher.yaml'), (text) => stringify({ ...parse(text), ...keys })),
      /** Copies the files that a colleague would get from git. */
      clone(otherEnv = env) {
        const copy = makeTempDir();
        cpSync(path, copy, { recursive: true, filter: (file) => !/\.kubeusher\/local|\.kube$|\.cache$/.test(file) });
        return inFolder(copy, otherEnv);
      },
    };
  };
  return {
    get,
    helm,
    exists: async (...args: string[]) => (await get(...args)) !== null,
    /** With `objects`, the spec lists them as `app.yaml`. */
    folder: (spec: object, objects: object[] = [], env?: NodeJS.ProcessEnv) =>
      inFolder(
        makeTempDir({
          'kubeusher.yaml': stringify({
            distro: 'existing',
            ...(objects.length > 0 && { manifests: ['app.yaml'] }),
            ...spec,
          }),
          ...(objects.length > 0 && { 'app.yaml': toYaml(...objects) }),
        }),
        env,
      ),
    /** Another user applies these objects. They are deleted when the test ends. */
    async theyApply(...items: object[]) {
      const list = { apiVersion: 'v1', kind: 'List', items };
      await lab().kubectl(['apply', '-f', '-'], list);
      onTestFinished(async () => void (await lab().attempt(['delete', '--ignore-not-found', '-f', '-'], list)));
    },
    /** Another user installs the lab's chart. */
    async theyInstall(name: string, namespace: string, ...more: string[]) {
      await helm('install', name, 'chart', '--repo', 'lab', '--namespace', namespace, ...more);
      onTestFinished(async () => {
        await helm('uninstall', name, '--namespace', namespace, '--ignore-not-found');
        await lab().attempt(['delete', 'customresourcedefinition', 'routes.chart.example.com']);
      });
    },
    /** Every stored object by its name, without what controllers and the server write on their own. */
    async snapshot() {
      const listed = await lab().kubectl(['api-resources', '--verbs=list,delete', '--output', 'name']);
      const types = listed.split('\n').filter((type) => !/^(events|leases|ipaddresses)\b/.test(type));
      const objects = await lab().list(types.join(), '--all-namespaces');
      return Object.fromEntries(
        objects.map(({ status, metadata: { resourceVersion, managedFields, ...metadata }, ...rest }) => [
          [metadata.namespace, rest.kind, metadata.name].filter(Boolean).join('/'),
          { ...rest, metadata },
        ]),
      );
    },
  };
}

export const listErrorFindings = ({ json }) => json.findings.filter(({ severity }) => severity === 'error');
export const listFindingObjects = ({ json }, id: string) =>
  json.findings.filter((finding) => finding.id === id).map(({ object }) => object);
export const listStepStates = ({ json }) => json.steps.map(({ state }) => state);

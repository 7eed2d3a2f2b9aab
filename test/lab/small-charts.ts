import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { formatShellLine } from '../../src/model/command.ts';
import { writeFiles } from '../support/folders.ts';
import type { ControlPlane } from './control-plane.ts';
import { getLabBinary, HELMS, type HelmMajor } from './programs.ts';

export interface SmallChart {
  name: string;
  version: string;
  kubeVersion?: string;
  values?: object;
  notes?: string;
  /** The CRDs for the chart's `crds` folder. */
  definitions?: object[];
  templates: (object | string)[];
}

const PORT = 8879;
const SERVER = `
const { createServer } = require('node:http');
const { createReadStream } = require('node:fs');
createServer(({ url }, response) => createReadStream('.' + url).on('error', () => response.writeHead(404).end()).pipe(response))
  .listen(${PORT}, '127.0.0.1', () => console.log('ready'));
process.stdin.on('end', process.exit).resume();`;

/** The wrapper changes only the repository's address, so helm looks up the chart and its version as usual. */
function wrapHelm(lab: ControlPlane, major: HelmMajor) {
  return `#!/bin/sh
for word; do
  shift
  if [ "\${last:-}" = --repo ]; then set -- "$@" http://127.0.0.1:${PORT}; else set -- "$@" "$word"; fi
  last=$word
done
exec ${formatShellLine([...lab.enter, getLabBinary(HELMS[major], 'helm')])} "$@"
`;
}

/** A chart repository in the control plane's network, which takes the place of every upstream one. */
export async function serveCharts(lab: ControlPlane, charts: SmallChart[]) {
  const root = mkdtempSync(join(tmpdir(), 'kubeusher-charts-'));
  const toFiles = (folder: string, items: (object | string)[]) =>
    items.map((item, index) => [`${folder}/${index}.yaml`, typeof item === 'string' ? item : stringify(item)]);
  const folders = charts.map(({ definitions = [], values = {}, notes = '', templates, ...metadata }, index) => {
    const files = [...toFiles('crds', definitions), ...toFiles('templates', templates)];
    writeFiles(join(root, `${index}`), {
      'Chart.yaml': stringify({ apiVersion: 'v2', ...metadata }),
      'values.yaml': stringify(values),
      'templates/NOTES.txt': notes,
      ...Object.fromEntries(files),
    });
    return `./${index}`;
  });
  const helm = (...args: string[]) => execa(getLabBinary(HELMS[3], 'helm'), args, { cwd: root, env: { HOME: root } });
  await helm('package', ...folders);
  await helm('repo', 'index', '.');
  for (const major of [3, 4] as const) {
    writeFiles(root, { [`helm-${major}/.keep`]: '' });
    writeFileSync(join(root, `helm-${major}/helm`), wrapHelm(lab, major), { mode: 0o755 });
  }
  const [enter, ...args] = lab.enter;
  const server = spawn(enter, [...args, process.execPath, '--eval', SERVER], { cwd: root });
  await once(server.stdout, 'data');
  return {
    /** The lab's environment with this helm. */
    envWith: (major: HelmMajor) => ({ ...lab.env, PATH: `${root}/helm-${major}:${lab.env.PATH}` }),
    async stop() {
      server.stdin.end();
      await once(server, 'close');
      rmSync(root, { recursive: true, force: true });
    },
  };
}

/** Builds a CRD whose objects may have these fields in their `spec`. */
export function defineKind(kind: string, group: string, fields: Record<string, object>, version = 'v1') {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties: fields } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural, kind },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

/** The role by which a chart's controller reads these API groups. */
export function grantGroups(...apiGroups: string[]) {
  return {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: '{{ .Release.Name }}' },
    rules: [{ apiGroups, resources: ['*'], verbs: ['watch'] }],
  };
}

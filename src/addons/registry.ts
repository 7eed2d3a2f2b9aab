import type { AddonRelease } from '../catalog/types.ts';
import { addStep, yamlFile } from '../manifests/draft/change.ts';
import type { Cluster } from '../model/cluster.ts';
import { type Condition, run, succeeds } from '../model/step.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { addManifestStep } from './install/kubectl.ts';

const FILE = 'manifests/30-registry.yaml';
const IMAGE = 'docker.io/library/registry';
const FIRST_PORT = 5001;
const CONTAINER_PORT = 5000;

const RELEASES: readonly AddonRelease[] = [
  // It runs beside the cluster, so it fits every version.
  { version: '3.0.0', from: 15, to: 38 },
];

/** Removes only a container with this cluster's label, together with the volume that has its images. */
const REMOVE = 'ids=$("$0" ps --all --quiet --filter "$1") && { [ -z "$ids" ] || "$0" rm --force --volumes $ids; }';

function install(
  cluster: Cluster,
  { access, containers, port = FIRST_PORT, version, phase }: InstallContext,
): AddonInstallation {
  if (containers === undefined) return { changes: [] };
  const { engine, network } = containers;
  const name = `${cluster.name}-registry`;
  // kind exempts names that end in .svc from the nodes' proxy.
  const [host, alias, label] = [`localhost:${port}`, `${name}.svc`, `io.kubeusher.registry=${cluster.name}`];
  const isListed = (...flags: string[]): Condition =>
    succeeds([engine, 'ps', ...flags, '--filter', `label=${label}`, '--format', '{{.Names}}'], { prints: name });
  const create = run(
    ...[engine, 'create', '--name', name, '--label', label, '--restart', 'always', '--network', network],
    ...['--network-alias', alias, '--publish', `127.0.0.1:${port}:${CONTAINER_PORT}`, `${IMAGE}:${version}`],
  );
  const undo = { command: { argv: ['sh', '-c', REMOVE, engine, `label=${label}`] } };
  const hosting = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'local-registry-hosting', namespace: 'kube-public' },
    data: { 'localRegistryHosting.v1': `host: "${host}"\nhostFromClusterNetwork: "${alias}:${CONTAINER_PORT}"\n` },
  };
  const image = `${host}/app`;
  return {
    changes: [
      addStep({
        id: 'registry',
        title: `Start the registry at ${host}`,
        phase,
        node: null,
        conditions: [isListed()],
        actions: [{ ...create, unless: isListed('--all'), undo }, run(engine, 'start', name)],
      }),
      yamlFile(FILE, 'Tells tools such as Tilt and Skaffold where the local registry is.', [hosting]),
      addManifestStep(access, FILE, phase),
    ],
    registries: { [host]: `http://${alias}:${CONTAINER_PORT}` },
    usage: [
      {
        text: `Push an image to the registry, and use it in a pod as ${image}:`,
        // Docker trusts localhost without TLS, and Podman does not.
        commands: [
          [engine, 'build', '--tag', image, '.'],
          [engine, 'push', ...(engine === 'podman' ? ['--tls-verify=false'] : []), image],
        ],
      },
    ],
  };
}

export const registry: Addon = {
  name: 'registry',
  label: 'registry',
  summary: 'A local registry for the images that you build',
  releases: RELEASES,
  onlyOn: { distros: ['kind'], reason: "it is a container in the nodes' own network" },
  installer: { phase: 'addons', install, listDownloads: ({ version }) => ({ images: [`${IMAGE}:${version}`] }) },
  hosts: { workstationPort: FIRST_PORT },
  dataLost: 'The images in its registry',
};

import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { localPath } from '../../src/addons/local-path.ts';
import { longhorn } from '../../src/addons/longhorn.ts';
import { CONNECTIVITY_TEST_IMAGE } from '../../src/catalog/connectivity-test-image.ts';
import { getLabBinary } from '../lab/programs.ts';
import { writeFiles } from '../support/folders.ts';
import { ARTIFACTS } from './image.ts';

/** Debian's policy has a label for local-path's default folder, which would hide a fault in kubeusher's rule. */
export const VOLUMES = '/srv/volumes';

/** The add-ons' images cannot be had in a guest, so each chart is one idle pod with the same access to the host. */
const STAND_INS = [
  {
    // In provisioner.go, the helper pod has no security context, and mounts the volumes' parent folder.
    addon: localPath,
    securityContext: {},
    folders: { '/volumes': VOLUMES, '/unprepared': '/srv/unprepared' },
  },
  {
    // Longhorn's instance manager is privileged, and enters the host's namespaces to call iscsiadm.
    addon: longhorn,
    securityContext: { privileged: true },
    folders: { '/host/proc': '/proc' },
  },
];

function buildDaemonSet({ addon, securityContext, folders }: (typeof STAND_INS)[number]) {
  const labels = { 'app.kubernetes.io/name': addon.installer.chart.name };
  const mounts = Object.entries(folders).map(([mountPath, path], index) => ({ name: `v${index}`, mountPath, path }));
  const container = {
    name: 'idle',
    image: CONNECTIVITY_TEST_IMAGE,
    command: ['sleep', '86400'],
    securityContext,
    volumeMounts: mounts.map(({ name, mountPath }) => ({ name, mountPath })),
  };
  const volumes = mounts.map(({ name, path }) => ({ name, hostPath: { path } }));
  const template = {
    metadata: { labels },
    spec: { terminationGracePeriodSeconds: 1, containers: [container], volumes },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: addon.workload, labels },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** Fills a new folder with the lab's artifacts, and with stand-ins for the newest charts of the storage add-ons. */
export async function writeStorageArtifacts(folder: string) {
  mkdirSync(folder);
  for (const name of readdirSync(ARTIFACTS)) symlinkSync(join(ARTIFACTS, name), join(folder, name));
  for (const standIn of STAND_INS) {
    const { name } = standIn.addon.installer.chart;
    writeFiles(join(folder, name), {
      'Chart.yaml': stringify({ apiVersion: 'v2', name, version: standIn.addon.releases[0].version }),
      'templates/pod.yaml': stringify(buildDaemonSet(standIn)),
    });
    await execa(getLabBinary('tools', 'helm'), ['package', name, '--destination', 'charts'], { cwd: folder });
  }
}

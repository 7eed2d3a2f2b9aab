import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { parseMinor } from '../../src/catalog/versions.ts';
import type { LabMinor } from '../lab/programs.ts';
import { buildValidPlan } from '../support/plans.ts';
import type { Api } from './api.ts';
import { Cluster } from './cluster.ts';
import { expectNone } from './expect-none.ts';
import { parseObjects, readChartCrds } from './objects.ts';
import { startServer } from './server.ts';
import { FACTS } from './specs.ts';
import type { Download } from './upstream.ts';
import { checkValues } from './values.ts';

/** The versions of RKE2's own CNI charts in some of its releases. From rancher/rke2's Dockerfile and chart_versions.yaml. */
export const RKE2_CHARTS = {
  'v1.34.10+rke2r1': {
    canal: 'v3.32.1-build2026072200',
    calico: 'v3.32.100',
    cilium: '1.19.601',
    flannel: 'v0.28.800',
  },
  'v1.30.14+rke2r2': {
    canal: 'v3.30.2-build2025071100',
    calico: 'v3.30.100',
    cilium: '1.17.600',
    flannel: 'v0.27.100',
  },
  'v1.25.16+rke2r2': { canal: 'v3.26.3-build2023110900', calico: 'v3.26.300', cilium: '1.14.400' },
};

/** What RKE2 sets for each of its charts, in pkg/bootstrap/bootstrap.go. */
const GLOBALS = [
  'clusterCIDR=10.42.0.0/16',
  'clusterCIDRv4=10.42.0.0/16',
  'clusterDNS=10.43.0.10',
  'clusterDomain=cluster.local',
  'rke2DataDir=/var/lib/rancher/rke2',
  'serviceCIDR=10.43.0.0/16',
].map((value) => `--set-string=global.${value}`);

/** Generates one node whose address is not that of its default route, because that case sets the most values. */
function generate(tag: string, cni: string) {
  const nodes = [{ name: 'only', role: 'control-plane', host: 'local', address: '198.51.100.10' }];
  const facts = { ...FACTS, network: { ...FACTS.network, addresses: [FACTS.network.address, nodes[0].address] } };
  const { files, yaml } = buildValidPlan(
    { distro: 'rke2', kubernetes: tag, podSecurity: 'restricted', cni, nodes },
    facts,
  );
  const config = files
    .filter(({ text }) => /^kind: HelmChartConfig$/m.test(text))
    .flatMap(({ text }) => parseObjects(text))
    .find(({ metadata }) => metadata.name === `rke2-${cni}`);
  if (config === undefined) throw new Error(`kubeusher generates no HelmChartConfig for rke2-${cni}.`);
  return {
    values: parse(config.spec.valuesContent, { version: '1.1' }),
    // RKE2's charts make their own namespaces, so it is the generated exemptions that admit their pods.
    exempt: yaml('nodes/only/admission.yaml').plugins[0].configuration.exemptions.namespaces,
  };
}

/** RKE2 cannot run here, so this installs its chart with helm, with the values of the generated HelmChartConfig. */
export async function checkRke2Chart(validator: Api, tag: string, cni: string, downloads: readonly Download[]) {
  const minor = parseMinor(tag) as LabMinor;
  const { values, exempt } = generate(tag, cni);
  const rendering = { file: downloads[0].file, args: [`--kube-version=1.${minor}.0`, ...GLOBALS] };
  expectNone('the values', await checkValues(validator, rendering, values, await readChartCrds(downloads)));

  const scratch = mkdtempSync(join(tmpdir(), 'case-'));
  const cluster = new Cluster({ name: 'only', isTainted: true, isReady: false }, false);
  try {
    await cluster.start(await startServer(scratch, minor, 3, [], exempt));
    const { env } = cluster.server;
    for (const { file, chart } of downloads.toReversed()) {
      const args = ['install', chart.name, file, '--namespace=kube-system', '--values=-', ...GLOBALS];
      await execa('helm', args, { env, input: JSON.stringify(values) });
      // Calico's chart refuses to install until all kinds are served. RKE2 tries again until they are.
      if (chart.name.endsWith('-crd'))
        await execa('kubectl', ['wait', '--for=condition=Established', '--timeout=5m', 'crd', '--all'], { env });
    }
    await cluster.waitForNone('Not every pod runs', () => cluster.listUnready());
  } finally {
    await cluster.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}

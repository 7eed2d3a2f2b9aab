import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { getLabBinary, MINORS } from '../lab/programs.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, writeFiles } from '../support/folders.ts';
import { buildValidPlan, parseYamlDocuments } from '../support/plans.ts';

type Planned = ReturnType<typeof buildValidPlan>;

/** Writes the generated folder into a subfolder, so that `../my files` can be beside it. */
function writeFolder({ files }: Planned) {
  return join(makeTempDir(Object.fromEntries(files.map(({ path, text }) => [`edge/${path}`, text]))), 'edge');
}

function getRenderArgs({ steps }: Planned, id: string) {
  const [action] = steps.find((step) => step.id === id)?.actions ?? [];
  return action.kind === 'pipe' ? action.from.argv.slice(1) : expect.unreachable();
}

describe('real tools read the artifacts', () => {
  const programs = useComponent('helm, kubectl and shellcheck', () => ({
    helm: getLabBinary('tools', 'helm'),
    kubectl: getLabBinary(MINORS[34], 'kubectl'),
    shellcheck: getLabBinary('tools', 'shellcheck'),
  }));

  test('helm finds a chart under the name that it packs it with', async () => {
    const result = buildValidPlan({ distro: 'kind', kubernetes: '1.35', cni: 'calico', artifacts: '../my files' });
    const cwd = writeFolder(result);
    const chart = makeTempDir({
      'Chart.yaml': stringify({
        apiVersion: 'v2',
        name: 'crd.projectcalico.org.v1',
        version: result.cluster.cni?.version,
      }),
      'templates/a.yaml': 'kind: FromTheArtifacts',
    });
    await execa(programs().helm, ['package', chart, '--destination', '../my files/charts'], { cwd });
    const { stdout } = await execa(programs().helm, getRenderArgs(result, 'calico-definitions'), { cwd });
    expect(stdout).toContain('FromTheArtifacts');
  });

  test.each(['relative', 'absolute'])("kustomize patches Canal's manifest at a %s path", async (form) => {
    const artifacts = form === 'relative' ? '../my: files' : makeTempDir();
    const result = buildValidPlan({ distro: 'kind', cni: 'canal', artifacts, network: { podCidr: '10.77.0.0/16' } });
    const cwd = writeFolder(result);
    const upstream = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'canal-config', namespace: 'kube-system' },
    };
    writeFiles(form === 'relative' ? join(cwd, artifacts) : artifacts, {
      [`manifests/canal-${result.cluster.cni?.version}.yaml`]: stringify({ ...upstream, data: { masquerade: 'true' } }),
    });
    const [{ data }] = parseYamlDocuments(
      (await execa(programs().kubectl, getRenderArgs(result, 'kustomize/canal'), { cwd })).stdout,
    );
    expect([JSON.parse(data['net-conf.json']).Network, data.masquerade]).toEqual(['10.77.0.0/16', 'true']);
  });

  test.each(['k3s', 'rke2'] as const)("shellcheck passes %s's scripts", async (distro) => {
    for (const artifacts of [undefined, 'files']) {
      const spec = { distro, artifacts, proxy: { url: 'http://proxy.test:3128' } };
      const result = buildValidPlan(spec, buildHostFacts('debian-13'));
      const scripts = result.paths.filter((path) => path.endsWith('.sh'));
      const { all } = await execa(programs().shellcheck, scripts, {
        cwd: writeFolder(result),
        reject: false,
        all: true,
      });
      expect(all).toBe('');
    }
  });
});

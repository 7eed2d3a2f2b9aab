import { join } from 'node:path';
import { expect } from 'vitest';
import { parseDocument } from 'yaml';
import { edit } from '../support/folders.ts';
import type { Api } from './api.ts';
import type { Case } from './cases.ts';
import { runCase } from './lifecycle.ts';
import { readChartCrds } from './objects.ts';
import type { Upstream } from './upstream.ts';
import { checkValues } from './values.ts';

type Control = [name: string, run: () => Promise<unknown>];

function setValue(file: string, path: string[], value: unknown) {
  edit(file, (text) => {
    const document = parseDocument(text);
    document.setIn(path, value);
    return String(document);
  });
}

/** Each control makes a deliberate mistake, and passes only if a check reports it. `cases` belong to one add-on. */
export function listControls(upstream: Upstream, cases: readonly Case[], getApi: () => Promise<Api>): Control[] {
  const testCase = cases.find(({ distro }) => distro === 'kubeadm');
  if (testCase === undefined) return [];
  const { addon, version, from } = testCase.install.release;
  const check = async (values: object) => {
    const downloads = upstream.getDownloads(addon, version);
    const chart = { file: downloads[0].file, args: [`--kube-version=1.${from}.0`] };
    return checkValues(await getApi(), chart, values, await readChartCrds(downloads));
  };
  const expectProblem = (values: object, problem: string) => async () =>
    expect(await check(values)).toEqual([expect.stringContaining(problem)]);
  const expectFailure =
    (mistake: (folder: string) => void, message: RegExp, distro = testCase.distro) =>
    () =>
      expect(runCase(upstream, { ...testCase, distro }, mistake)).rejects.toThrow(message);

  const controls: Partial<Record<typeof addon, Control[]>> = {
    nginx: [
      [
        'a misspelled key is reported',
        expectProblem({ controller: { replicaCount: 2, hostPort: { enable: true } } }, 'controller.hostPort.enable'),
      ],
      [
        'an unknown field that the chart copies into a pod is reported',
        expectProblem({ controller: { tolerations: [{ operator: 'Exists', efect: 'NoSchedule' }] } }, 'efect'),
      ],
      [
        'a hook that does not tolerate the taint is reported',
        expectFailure((folder) => {
          const path = ['controller', 'admissionWebhooks', 'patch', 'tolerations'];
          setValue(join(folder, 'helm/ingress-nginx.values.yaml'), path, []);
        }, /admission-create\S* is not scheduled: .*taint/),
      ],
      [
        'a pod that its namespace refuses is reported',
        expectFailure(
          (folder) =>
            edit(join(folder, 'manifests/00-namespaces.yaml'), (text) =>
              text.replace(/(name: ingress-nginx[\s\S]*?enforce: )privileged/, '$1baseline'),
            ),
          /ingress-nginx-controller is refused: .*hostPort/,
        ),
      ],
      [
        'an object that destroy leaves behind is reported',
        expectFailure(
          (folder) => {
            const path = ['controller', 'service', 'annotations', 'helm.sh/resource-policy'];
            setValue(join(folder, 'helm/ingress-nginx.values.yaml'), path, 'keep');
          },
          /destroy left these objects:[\s\S]*Service ingress-nginx\/ingress-nginx-controller/,
          'existing',
        ),
      ],
    ],
    calico: [
      [
        'an unknown field of a custom resource is reported',
        expectProblem({ installation: { calicoNetwork: { bpg: 'Disabled' } } }, 'spec.calicoNetwork.bpg'),
      ],
    ],
  };
  return controls[addon] ?? [];
}

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, readAllFiles } from '../support/folders.ts';

const ENCODED = Buffer.from('Zq8vN2xK7pL4').toString('base64');
const SECRET = `---\napiVersion: v1\nkind: Secret\nmetadata: { name: mine, namespace: kube-flannel }\ndata:\n  a: ${ENCODED}\n`;

describe('an edited manifest on a real 1.34 API server', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));

  test('has its Secret moved out of the shareable files, and applied as it was written', async () => {
    const folder = makeTempDir({ 'kubeusher.yaml': 'distro: existing\ncni: flannel\n' });
    await kubeusher(folder, ['generate']);
    edit(join(folder, 'manifests/20-flannel.yaml'), (text) => text + SECRET);
    for (const args of [['--dry-run'], ['--yes', '--no-wait'], ['--yes', '--no-wait']]) {
      const { exitCode, stdout, stderr } = await kubeusher(folder, ['apply', ...args], lab().env);
      expect([exitCode, stdout + stderr]).toEqual([0, expect.not.stringContaining(ENCODED)]);
    }
    const filesWithSecret = Object.entries(readAllFiles(folder)).filter(([, text]) => text.includes(ENCODED));
    expect(filesWithSecret.map(([path]) => path)).toEqual([expect.stringMatching(/^\.kubeusher\/local\/secrets\//)]);
    const query = ['get', 'secret/mine', '--namespace', 'kube-flannel', '--output', 'jsonpath={.data.a}'];
    expect(await lab().kubectl(query)).toBe(ENCODED);
  });
});

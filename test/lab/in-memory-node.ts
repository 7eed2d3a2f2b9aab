import { execa } from 'execa';
import { ScriptedHost } from '../support/scripted-host.ts';

/** Creates an in-memory k3s node that runs the real kubectl and helm with this environment. */
export function createHostAt(env: NodeJS.ProcessEnv) {
  const host = new ScriptedHost();
  host.when(/^(k3s kubectl|helm) /, async ({ argv }, { cwd, input = '' }) => {
    const [program, ...args] = argv.filter(
      (word, at) => ![word, argv[at - 1]].includes('--kubeconfig') && word !== 'k3s',
    );
    const { exitCode, stdout, stderr } = await execa(program, args, {
      cwd,
      input,
      env,
      extendEnv: false,
      reject: false,
    });
    return { exitCode, stdout, stderr };
  });
  return host;
}

import { execa } from 'execa';
import { formatShellLine } from '../../src/model/command.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import { LOCAL } from '../../src/model/spec.ts';
import { BIN } from '../support/cli.ts';
import { CheckFailed, type Programs } from './checks.ts';

/** The built program, curl and ssh. The cluster goes into `kubeconfig`, so that the user's own stays as it is. */
export function realPrograms(kubeconfig: string, signal: AbortSignal): Programs {
  const stopIfInterrupted = () => {
    if (signal.aborted) throw new InterruptedError();
  };
  return {
    async kubeusher(...args) {
      stopIfInterrupted();
      // It shows its own progress and findings, and may have to ask for a password.
      const { exitCode, stdout } = await execa(process.execPath, [BIN, ...args, '--json'], {
        env: { KUBECONFIG: kubeconfig },
        stdio: ['inherit', 'pipe', 'inherit'],
        reject: false,
      });
      stopIfInterrupted();
      if (exitCode !== 0) throw new CheckFailed(`kubeusher ${args[0]} failed; the cause is above.`);
      return JSON.parse(stdout);
    },
    async get(url, host) {
      const curl = ['curl', '--silent', '--show-error', '--globoff', '--noproxy', '*', '--max-time', '5', url];
      const [program, ...args] = host === LOCAL ? curl : ['ssh', '--', host, formatShellLine(curl)];
      const { failed, stdout, stderr, shortMessage } = await execa(program, args, { stdin: 'ignore', reject: false });
      stopIfInterrupted();
      return { hasAnswered: !failed, text: failed ? stderr || String(shortMessage) : stdout };
    },
    pollMs: 3000,
  };
}

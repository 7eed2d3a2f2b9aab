import { execa } from 'execa';
import { formatShellLine } from '../../src/model/command.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import { LOCAL } from '../../src/model/spec.ts';
import { BIN } from '../support/cli.ts';
import { CheckFailedError, type Programs } from './checks.ts';

/** Runs the built kubeusher, curl and ssh. The cluster is added to `kubeconfig`, so the user's own is not changed. */
export function createRealPrograms(kubeconfig: string, signal: AbortSignal): Programs {
  const stopIfInterrupted = () => {
    if (signal.aborted) throw new InterruptedError();
  };
  return {
    async kubeusher(...args) {
      stopIfInterrupted();
      // kubeusher inherits the terminal, because it shows its own progress and findings, and may ask for a password.
      const { exitCode, stdout } = await execa(process.execPath, [BIN, ...args, '--json'], {
        env: { KUBECONFIG: kubeconfig },
        stdio: ['inherit', 'pipe', 'inherit'],
        reject: false,
      });
      stopIfInterrupted();
      if (exitCode !== 0) throw new CheckFailedError(`kubeusher ${args[0]} failed; the cause is above.`);
      return JSON.parse(stdout);
    },
    async get(url, host) {
      const curl = ['curl', '--silent', '--show-error', '--globoff', '--noproxy', '*', '--max-time', '5', url];
      const [program, ...args] = host === LOCAL ? curl : ['ssh', '--', host, formatShellLine(curl)];
      const { failed, stdout, stderr, shortMessage } = await execa(program, args, { stdin: 'ignore', reject: false });
      stopIfInterrupted();
      return { hasResponded: !failed, text: failed ? stderr || String(shortMessage) : stdout };
    },
    pollMs: 3000,
  };
}

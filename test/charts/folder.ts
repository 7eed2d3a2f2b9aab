import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { ADDONS } from '../../src/addons/addons.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import type { Facts } from '../../src/model/facts.ts';
import { LOCK_FILE } from '../../src/model/folder-paths.ts';
import type { Plan } from '../../src/model/plan.ts';
import { readInputs, requireSpec } from '../../src/operations/folder/inputs.ts';
import { prepareFolder } from '../../src/operations/folder/prepare.ts';
import { writePreparedFolder } from '../../src/operations/generate.ts';
import { formatLock } from '../../src/spec/lock.ts';
import { writeFiles } from '../support/folders.ts';
import { type ApplyOnOptions, applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import type { Cluster } from './cluster.ts';
import { getFacts } from './specs.ts';

/** The in-memory host simulates k3s and kind. This makes it act as a kubeadm node whose packages are installed. */
function simulateKubeadm(host: ScriptedHost, { cluster }: Plan) {
  host.when(/^(sh -c|grep) /, ({ argv }) => (/^(sh|-q)$/.test(argv[3] ?? 'sh') || argv[0] === 'grep' ? {} : undefined));
  host.when(/^systemctl (cat|is-)/, { stdout: 'active enabled' });
  host.when(/^(kubeadm version|kubelet --version|kubectl version --client)/, { stdout: cluster.release.tag });
  host.when(/^sh \S+\/start-kubeadm\.sh/, () => {
    host.files.set('/etc/kubernetes/kubelet.conf', 'joined');
    host.state.add('started');
    return {};
  });
}

/** The node's own kubectl and kubeconfig exist only in memory. */
function toLabArguments(argv: readonly string[]) {
  const [command, ...args] = argv.slice(Number(argv[0] === 'k3s'));
  return [command, ...(args[0] === '--kubeconfig' && args[1].startsWith('/etc/') ? args.slice(2) : args)];
}

/** A user's folder. Its node commands go to an in-memory host, but helm and kubectl really run. */
export class Folder {
  readonly host = new ScriptedHost();
  private facts: Facts;

  constructor(
    readonly path: string,
    private readonly cluster: Cluster,
  ) {
    // The guests run the scripts that prepare a host for an add-on.
    this.host.when(/^sh \S+\/(prepare-[\w-]+|install-[\w-]+-packages)\.sh/, {});
    this.host.when(/^((k3s )?kubectl|helm) /, ({ argv, env }, options) =>
      createLocalHost({ env: cluster.server.env }).run({ argv: toLabArguments(argv), env }, options),
    );
  }

  /** Writes the spec and the lock. `apply` generates the rest. */
  write(planned: Plan) {
    writeFiles(this.path, {
      'kubeusher.yaml': stringify(planned.spec),
      [LOCK_FILE]: formatLock(planned.cluster, ADDONS),
    });
    this.facts = getFacts(planned.spec);
    this.host.api.kubeconfig = this.cluster.server.kubeconfig;
    if (planned.cluster.distro === 'kubeadm') simulateKubeadm(this.host, planned);
  }

  /** Does what the command `generate` does, but with the facts of the in-memory host. */
  generate() {
    const inputs = readInputs({ file: join(this.path, 'kubeusher.yaml') });
    writePreparedFolder(prepareFolder(inputs, requireSpec(inputs, ''), this.facts, 'generate'), false);
  }

  /** Throws if the command fails, with the end of its log. */
  async run(command: 'apply' | 'destroy', stage: string = command, options: ApplyOnOptions = {}) {
    const { signal } = this.cluster;
    const result = await applyOn(this.host, this.facts, this.path, { command, signal, pollMs: 1000, ...options }).catch(
      (error) => {
        if (!signal.aborted) throw error;
      },
    );
    if (signal.aborted) throw new Error(`${stage}: ${signal.reason.message}`);
    if (result.exitCode === 0) return result;
    const log = result.log === undefined ? [] : readFileSync(result.log, 'utf8').trimEnd().split('\n');
    const lines = [
      ...result.errors.map(({ message }) => message),
      ...(await this.cluster.listUnready()),
      ...log.slice(-12).map((line) => `| ${line.slice(0, 400)}`),
    ];
    throw new Error(`${stage}: ${lines.join('\n')}`);
  }
}

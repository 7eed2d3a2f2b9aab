import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BatchedCommand, BatchOptions, RunOptions, RunResult } from '../../src/host/host.ts';
import type { Probe, ProbeAnswer } from '../../src/host/probe.ts';
import type { RemoteHost } from '../../src/host/transport/fleet.ts';
import { type Command, formatCommand } from '../../src/model/command.ts';
import type { SshSettings } from '../../src/model/destination.ts';
import { FOLDER_KUBECONFIG, NODE_DIR } from '../../src/model/step.ts';
import { ScriptedApi } from './scripted-api.ts';
import { answerInventory } from './scripted-inventory.ts';

export type Reply = Partial<RunResult> | undefined;
export type CommandHandler = (command: Command, options: RunOptions) => Reply | Promise<Reply>;

const fail = (stderr = '') => ({ exitCode: 1, stderr });
const CONNECTION_LOST = { exitCode: 255, stdout: '', stderr: 'Connection closed', isLost: true };

/** Shortens `sh -c SCRIPT NAME` to `sh NAME` for kubeusher's and the folder's scripts, so that tests can match it. */
function simplifyArgv({ argv }: Command) {
  const isNamed =
    argv[0] === 'sh' &&
    argv[1] === '-c' &&
    /^(read-record|back-up|restore|uninstall|snapshot|denials|list-network|spare-\w+|remove-(pod-network|rke-pods)|\w+-in-use|undo-around-containerd|drop-copies|(un)?lock-kubeconfig|(agent|worker)-token|nodes\/.*)$/.test(
      argv[3] ?? '',
    );
  return isNamed && !argv[2].includes('! command -v') ? ['sh', ...argv.slice(3)] : argv;
}

/**
 * An in-memory host that fakes the commands that install a distribution. The fakes keep the real ones' quirks:
 * k3s's script starts the service unless told not to, RKE2's starts nothing, and neither rereads a config.
 * An unknown command fails the test. kubeusher's own scripts run in a real sh in the `.lab` tests.
 */
export class ScriptedHost implements RemoteHost {
  readonly files = new Map<string, string>();
  readonly modes = new Map<string, number>();
  /** Every command and write that changed something, except for kubeusher's own records. */
  readonly changes: string[] = [];
  /** The host's state as short strings, such as `active k3s`. */
  readonly state = new Set<string>();
  /** These run before the built-in fakes, newest first. One that returns `undefined` passes the command on. */
  readonly handlers: CommandHandler[] = [];
  machineId: string;
  boots = 1;
  /** The number of ssh calls that a real host would have received. */
  roundTrips = 0;
  isGone = false;
  lockHolder: string | undefined;
  /** The config and release that the running service started with. */
  loadedConfig: string | undefined;
  onStart = async () => {};

  constructor(
    readonly name = 'local',
    readonly api = new ScriptedApi(),
  ) {
    this.machineId = createHash('md5').update(name).digest('hex');
  }

  login = async () => undefined;
  setSudoPassword = () => {};
  readSettings = async (): Promise<SshSettings> => ({
    hostname: this.name.replace(/.*@/, ''),
    user: 'admin',
    port: '22',
    keyFile: '~/.ssh/id_rsa',
  });
  tunnel = async () => {};

  async read(path: string) {
    this.roundTrips++;
    if (this.isGone) throw new Error(`Cannot read ${path}: ${CONNECTION_LOST.stderr}`);
    return this.files.get(path) ?? null;
  }

  async write(path: string, text: string, { mode = 0o644 } = {}) {
    this.roundTrips++;
    await this.api.beforeCall(this);
    if (this.isGone) throw new Error(`Cannot write ${path}: ${CONNECTION_LOST.stderr}`);
    if (!path.startsWith(NODE_DIR)) this.recordChange(`write ${path}`);
    this.files.set(path, text);
    this.modes.set(path, mode);
  }

  /** The test supplies the host's facts, so only the probes that run a command are answered. */
  async readProbes(probes: readonly Probe[], signal?: AbortSignal) {
    this.roundTrips++;
    const answers = new Map<Probe, ProbeAnswer>();
    for (const probe of probes)
      if (probe.kind === 'output') answers.set(probe, { state: 'ran', result: await this.reply(probe, { signal }) });
    return { live: true, answers };
  }

  async runBatch(commands: readonly BatchedCommand[], { signal }: BatchOptions = {}) {
    this.roundTrips++;
    const results: RunResult[] = [];
    for (const { command, input } of commands) results.push(await this.reply(command, { input, signal }));
    return results;
  }

  run(command: Command, options: RunOptions = {}): Promise<RunResult> {
    this.roundTrips++;
    return this.reply(command, options);
  }

  private async reply(given: Command, options: RunOptions): Promise<RunResult> {
    const command = { ...given, argv: simplifyArgv(given) };
    await this.api.beforeCall(this);
    // The workstation can always release its own kubeconfig lock.
    if (this.isGone && command.argv[1] !== 'unlock-kubeconfig') return CONNECTION_LOST;
    if (options.signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };
    let reply: Reply;
    for (const script of this.handlers.toReversed()) reply ??= await script(command, options);
    reply ??= answerInventory(this.api.state, command.argv, options);
    reply ??= this.markCreation(command.argv, options.cwd);
    reply ??=
      this.answerBookkeeping(command.argv) ?? this.answerQuery(command.argv) ?? this.api.answerQuery(command.argv);
    if (reply === undefined) {
      this.recordChange(formatCommand(command));
      reply = this.api.applyChange(command.argv) ?? (await this.applyChange(command, options));
    }
    const result = { exitCode: 0, stdout: '', stderr: '', ...reply };
    for (const line of `${result.stdout}\n${result.stderr}`.split('\n')) options.onLine?.(line);
    return result;
  }

  /** Answers matching commands with this reply from now on. Returns a function that removes the handler. */
  when(pattern: RegExp, reply: Partial<RunResult> | CommandHandler) {
    const script: CommandHandler = (command, options) => {
      if (!pattern.test(command.argv.join(' '))) return undefined;
      return typeof reply === 'function' ? reply(command, options) : reply;
    };
    this.handlers.push(script);
    return () => this.handlers.splice(this.handlers.indexOf(script), 1);
  }

  /** Keeps the folder's kubeconfig empty while kind creates the cluster. The folder is on the real disk. */
  private markCreation([, , script = '', name]: readonly string[], cwd = ''): Reply {
    if (!script.startsWith('if all=$(kind get clusters)')) return undefined;
    if (this.state.has(`kind ${name}`)) return {};
    if (script.includes('rm -f')) rmSync(join(cwd, FOLDER_KUBECONFIG), { force: true });
    else writeFileSync(join(cwd, FOLDER_KUBECONFIG), '', { mode: 0o600 });
    return {};
  }

  boot() {
    const node = this.name.replace(/.*@/, '');
    this.boots++;
    if (!this.api.silentNodes.has(node)) this.api.bootIds.set(node, `boot-${this.boots}`);
  }

  private recordChange(change: string) {
    this.changes.push(change);
    this.api.history.push(`${this.name}: ${change}`);
  }

  private succeedIfSet(entry: string, stdout = '') {
    return this.state.has(entry) ? { stdout } : fail();
  }

  private listValues(prefix: string) {
    return [...this.state]
      .filter((entry) => entry.startsWith(`${prefix} `))
      .map((entry) => entry.slice(prefix.length + 1));
  }

  private setValue(prefix: string, value?: string) {
    for (const old of this.listValues(prefix)) this.state.delete(`${prefix} ${old}`);
    if (value !== undefined) this.state.add(`${prefix} ${value}`);
  }

  private move(from: string, to: string) {
    this.files.set(to, this.files.get(from) ?? '');
    this.files.delete(from);
  }

  private removeBelow(folder: string) {
    for (const path of this.files.keys()) if (path.startsWith(`${folder}/`)) this.files.delete(path);
  }

  /** Fakes the scripts for the node record, the locks, the tokens, the backups and the audit log. */
  private answerBookkeeping([program, name, ...args]: readonly string[]): Reply {
    if (program === 'rm' && args[0] === NODE_DIR) this.removeBelow(NODE_DIR);
    else if (program !== 'sh') return undefined;
    else if (name === 'read-record') return { stdout: `${this.machineId}\n${this.files.get(args[0]) ?? ''}` };
    else if (
      /^(denials|list-network|spare-\w+|remove-(pod-network|rke-pods)|\w+-in-use|undo-around-containerd)$/.test(name)
    )
      return {};
    else if (name === 'drop-copies')
      for (const path of this.files.keys())
        /backup\/\d/.test(path) && path.endsWith(args[0]) && this.files.delete(path);
    else if (name === 'lock-kubeconfig')
      return this.files.has(args[0]) ? { exitCode: 3 } : this.files.set(args[0], '') && {};
    else if (name === 'unlock-kubeconfig') for (const lock of args) this.files.delete(lock);
    else if (name === 'agent-token') return { stdout: 'the-password-of-the-agents' };
    else if (name === 'worker-token')
      return { stdout: this.files.get(`${args[0]}/agent-token`) ?? this.files.get(`${args[0]}/token`) };
    else if (name === 'back-up')
      return {
        stdout: this.files.has(args[0]) && this.files.set(args[1], this.files.get(args[0]) ?? '') ? 'kept' : '',
      };
    else if (name === 'restore' && args[1] === '') this.files.delete(args[0]);
    else if (name === 'restore') this.files.has(args[1]) && this.move(args[1], args[0]);
    else if (name !== '-s') return undefined;
    else if (this.lockHolder !== undefined && this.lockHolder !== args[2] && this.lockHolder !== args[3])
      return args[0] === 'release' ? {} : { exitCode: 3, stdout: `${this.lockHolder}\n${this.api.lockAge}\n` };
    else this.lockHolder = args[0] === 'release' ? undefined : args[2];
    return {};
  }

  private answerQuery(argv: readonly string[]): Reply {
    const line = argv.join(' ');
    const last = argv.at(-1) ?? '';
    const text = (path: string) =>
      this.files.has(path) ? { stdout: this.files.get(path) } : fail(`cat: ${path}: No such file`);
    const queries: [RegExp, () => Reply][] = [
      [/^true$|sudo -k -n true$|^test ! -e \S+\.unfinished$|^journalctl/, () => ({})],
      [/^docker inspect .* kube-apiserver$/, () => ({ stdout: String(this.api.nodes.size > 0) })],
      [/^kind get clusters/, () => ({ stdout: this.listValues('kind').join('\n') })],
      [/^sh -c all=\$\(kind get clusters/, () => (this.state.has(`kind ${last}`) ? fail() : {})],
      [
        /^kind get kubeconfig/,
        () =>
          this.state.has('containers exited')
            ? fail('is not running')
            : this.succeedIfSet(`kind ${last}`, this.api.kubeconfig),
      ],
      [/^(docker|podman) network ls /, () => ({ stdout: this.state.has('network kind') ? '4567cdef\n' : '' })],
      [
        /^(docker|podman) ps .* network=kind$/,
        () => ({ stdout: this.listValues('kind').length > 0 ? '0123abcd\n' : '' }),
      ],
      [
        /^(docker|podman) ps /,
        () => ({
          stdout: this.listValues('containers').some((state) => argv.includes(`status=${state}`)) ? '0123abcd\n' : '',
        }),
      ],
      [/^cat \S+boot_id/, () => ({ stdout: `boot-${this.boots}\n` })],
      [/^cat (-- |\S+token$)/, () => text(last)],
      [/^cat kube_config/, () => (this.api.nodes.size > 0 ? { stdout: this.api.kubeconfig } : fail())],
      [/^sh -c (cat \S+apparmor|getent group etcd \||id -u etcd)/, () => ({ stdout: '0' })],
      [/^cat /, () => this.succeedIfSet('started', this.api.kubeconfig)],
      [/^stat -c %a /, () => ({ stdout: (this.modes.get(last) ?? 0o644).toString(8) })],
      [/^chmod 600 /, () => this.modes.set(last, 0o600) && {}],
      [/^test -s /, () => (this.files.has(last) ? {} : fail())],
      [
        /^sh -c .* (k3s|rke2) --version$/,
        () => this.succeedIfSet('installed', `x version ${this.listValues('version')[0]} (0123abcd)`),
      ],
      [/^sh -c .*! command -v/, () => (this.state.has('installed') ? fail() : {})],
      [/^sh -c .*test -x \/sbin\/apparmor_parser/, () => this.succeedIfSet('ran install-apparmor-parser.sh')],
      [/^sh -c .*\/usr\/share\/selinux/, () => this.succeedIfSet('ran install-selinux-policy.sh')],
      [/^sh -c .*(cgroup\.controllers|\/proc\/cgroups)/, () => this.succeedIfSet('memory cgroup')],
      [/^sh -c \[ ! -e "\$1" \] sh/, () => (this.files.has(last) ? fail() : {})],
      [
        /^(ls \/opt\/cni|(docker|podman) exec \S+ (ls|sh -c grep))/,
        () => this.succeedIfSet(argv[0] === 'ls' ? 'ran install-cni-plugins.sh' : `plugins ${argv[2]}`),
      ],
      [/^test -d \/proc\/sys\/net\/bridge/, () => this.succeedIfSet('modprobe br_netfilter')],
      [/^systemctl cat/, () => this.succeedIfSet('installed')],
      [/^systemctl is-active/, () => this.succeedIfSet(`active ${last}`, 'active')],
      [/^systemctl is-enabled/, () => this.succeedIfSet(`systemctl enable ${last}`, 'enabled')],
      [/^sysctl -n/, () => ({ stdout: this.listValues(`sysctl ${last}`)[0] ?? 'unset' })],
      [/^id (-u )?etcd|^getent passwd etcd/, () => this.succeedIfSet('useradd etcd')],
      [/^getent group etcd/, () => this.succeedIfSet('groupadd etcd')],
      [/^sh \S+ check$/, () => this.succeedIfSet(`rules ${this.files.get(argv[1])}`)],
    ];
    return queries.find(([pattern]) => pattern.test(line))?.[1]();
  }

  private async start(entry: string): Promise<Reply> {
    const [path = '', config] = [...this.files].find(([name]) => /^\/etc\/.*\/config\.yaml$/.test(name)) ?? [];
    const product = path.split('/')[3];
    const isJoining = config !== undefined && /^server:/m.test(config);
    const isAgent = entry.includes('agent');
    const agentToken = () => this.api.agentPassword && `K10::node:${this.api.agentPassword}`;
    const accepted = (isAgent && agentToken()) || this.api.token;
    if (isJoining && this.files.get(`/etc/rancher/${product}/token`) !== `${accepted}\n`) return fail('not authorized');
    if (config !== undefined && !isAgent) {
      const server = `${/^data-dir: (.*)/m.exec(config)?.[1] ?? `/var/lib/rancher/${product}`}/server`;
      const file = /^agent-token-file: (.*)/m.exec(config)?.[1];
      if (file !== undefined && !this.files.has(file)) return fail(`Waiting for file "${file}" to be created`);
      this.api.agentPassword = file && this.files.get(file)?.trim();
      this.files.set(`${server}/token`, `${this.api.token}\n`);
      if (file !== undefined) this.files.set(`${server}/agent-token`, `${agentToken()}\n`);
    }
    const isNew = !this.state.has('started');
    this.state.add(entry).add('started');
    this.loadedConfig = config;
    this.api.join(/^node-name: (.*)/m.exec(config ?? '')?.[1], this.listValues('version')[0]);
    if (isNew) await this.onStart();
    return {};
  }

  private uninstall() {
    for (const entry of this.state)
      if (/^(installed|started|version|active|systemctl enable (k3s|rke2))/.test(entry)) this.state.delete(entry);
    for (const folder of ['/etc/rancher', '/var/lib/rancher']) this.removeBelow(folder);
  }

  private async applyChange({ argv, root }: Command, { input, cwd = '' }: RunOptions): Promise<Reply> {
    const line = argv.join(' ');
    const last = argv.at(-1) ?? '';
    if (/^sh -c .* network rm kind /.test(line)) {
      this.state.delete('network kind');
      return {};
    }
    if (/^(sh|systemctl|sysctl|modprobe|useradd|groupadd|apparmor_parser)\b/.test(line) && !root)
      return fail('Permission denied');
    if (/^kind create cluster/.test(line)) {
      if (this.state.has(`kind ${argv[4]}`))
        return fail(`ERROR: node(s) already exist for a cluster with the name "${argv[4]}"`);
      this.state.add('network kind');
      writeFileSync(join(cwd, FOLDER_KUBECONFIG), this.api.kubeconfig, { mode: 0o600 });
      return this.start(`kind ${argv[4]}`);
    }
    if (/^rke up/.test(line)) {
      // rke uncordons every node, even one that it has no reason to change.
      for (const node of this.api.nodes.keys()) this.api.state.delete(`cordoned ${node}`);
      return this.start('rke');
    }
    if (/^systemctl restart/.test(line))
      return this.state.has('installed') ? this.start(`active ${last}`) : fail(`Unit ${last}.service not found.`);
    if (/^sh \S+install-(k3s|rke2)\.sh/.test(line)) {
      this.state.add('installed');
      this.setValue('version', /_VERSION=(\S+)/.exec(line)?.[1] ?? 'v1.99.0');
      if (line.includes('k3s') && !line.includes('SKIP_START')) return this.start('active k3s');
    } else if (/^kind delete cluster|^rke remove/.test(line)) {
      for (const entry of [`kind ${argv[4]}`, 'rke', 'started']) this.state.delete(entry);
      this.api.reset();
    } else if (/^sh uninstall /.test(line)) this.uninstall();
    else if (/systemctl reboot/.test(line)) {
      this.boot();
      if (this.state.has('ran memory-cgroup.sh') || this.listValues('ran').some((name) => name.includes('cgroup')))
        this.state.add('memory cgroup');
      return CONNECTION_LOST;
    } else if (/^sh nodes\//.test(line)) this.state.add(`ran ${argv[1].split('/').at(-1)}`);
    else if (/^sh \/\S+firewall\.sh$/.test(line)) this.setValue('rules', this.files.get(last));
    else if (/^sh -c .*tac /.test(line)) this.state.add(`undid ${last.split('/').at(-1)}`);
    else if (/^(docker|podman) exec -i/.test(line)) this.state.add(`plugins ${argv[3]}`);
    else if (/^xargs (docker|podman) (start|unpause)$/.test(line) && input)
      this.state.delete(`containers ${last === 'start' ? 'exited' : 'paused'}`);
    else if (/^sysctl -w/.test(line)) this.setValue(`sysctl ${last.split('=')[0]}`, last.split('=')[1]);
    else if (/^sh -c .*sysctl -w/.test(line))
      this.setValue(`sysctl ${argv.at(-2)}`, last === 'unset' ? undefined : last);
    else if (/^(useradd|groupadd)/.test(line)) this.state.add(`${argv[0]} ${last}`);
    else if (/^sh -c .*(userdel|groupdel)/.test(line))
      this.state.delete(`${line.includes('userdel') ? 'useradd' : 'groupadd'} etcd`);
    else if (/^sh snapshot |etcd-snapshot save|^rke etcd snapshot-save/.test(line)) this.state.add(`snapshot ${last}`);
    else if (/^(systemctl|modprobe|apparmor_parser) /.test(line)) this.state.add(line);
    else throw new Error(`The scripted host does not know: ${line}`);
    return {};
  }
}

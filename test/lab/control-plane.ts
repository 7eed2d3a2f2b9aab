import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { formatShellLine } from '../../src/model/command.ts';
import { getLabBinary, HELMS, type HelmMajor, type LabMinor, MINORS } from './programs.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

function formatKubeconfig(token: string) {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'lab',
    clusters: [{ name: 'lab', cluster: { server: 'https://127.0.0.1:6443', 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'lab', user: { token } }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
  });
}

/** No chart repository can be reached, so the real helm is given the lab's chart in place of the one that is named. */
function buildHelmWrapper(helm: string) {
  return `#!/bin/sh
for word; do
  shift
  if [ -n "\${skip:-}" ]; then skip=; continue; fi
  case $word in
    --repo | --version) skip=yes ;;
    *) if [ "\${1:-}" = --repo ]; then set -- "$@" ${formatShellLine([here('chart')])}; else set -- "$@" "$word"; fi ;;
  esac
done
exec ${helm} "$@"
`;
}

interface Options {
  /** Also runs kube-scheduler. It schedules pods only on nodes that report their capacity. */
  hasScheduler?: boolean;
  helm?: HelmMajor;
  /** Leaves helm's arguments alone, for a caller that serves the chart repositories itself. */
  hasRealCharts?: boolean;
  /** A folder for etcd's data and the service accounts' key. A later control plane continues with that data. */
  data?: string;
}

/** Starts a real etcd, API server and controller manager in their own network namespace, or throws the reason. */
export async function startControlPlane(
  minor: LabMinor,
  extraFlags: string[] = [],
  admission?: object,
  options: Options = {},
) {
  if (process.platform !== 'linux' || process.geteuid?.() !== 0) throw new Error('it needs root on Linux');
  const bin = dirname(getLabBinary(MINORS[minor], 'kube-apiserver'));
  const helm = getLabBinary(HELMS[options.helm ?? 4], 'helm');
  const work = mkdtempSync(join(tmpdir(), 'kubeusher-lab-'));
  const token = randomBytes(16).toString('hex');
  const { data = work } = options;
  if (!existsSync(join(data, 'key'))) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeFileSync(join(data, 'key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  }
  writeFileSync(join(work, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  writeFileSync(join(work, 'kubeconfig'), formatKubeconfig(token));

  const flags = [
    ...extraFlags,
    ...(admission ? [`--admission-control-config-file=${join(work, 'admission.yaml')}`] : []),
  ];
  if (admission) writeFileSync(join(work, 'admission.yaml'), stringify(admission));

  const namespaces = ['--net', '--pid', '--fork', '--kill-child'];
  const env = { ...process.env, HOME: work, LAB_DATA: data, LAB_SCHEDULER: options.hasScheduler ? 'yes' : '' };
  const holder = spawn('unshare', [...namespaces, 'sh', here('control-plane.sh'), work, bin, String(minor), ...flags], {
    env,
  });
  const ended = new Promise((resolve) => holder.once('close', resolve));
  const stop = async () => {
    holder.stdin.destroy();
    await ended;
    rmSync(work, { recursive: true, force: true });
  };
  let stderr = '';
  holder.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  await new Promise((resolve, reject) => {
    holder.stdout.once('data', resolve);
    holder.once('error', reject).once('close', () => reject(new Error(stderr.trim())));
  }).catch(async (error) => {
    await stop();
    throw error;
  });

  const enter = ['nsenter', `--net=/proc/${holder.pid}/ns/net`];
  const formatInNamespace = (path: string) => formatShellLine([...enter, path]);
  const buildWrapper = (path: string) => `#!/bin/sh\nexec ${formatInNamespace(path)} "$@"\n`;
  mkdirSync(join(work, 'bin'));
  writeFileSync(join(work, 'bin/kubectl'), buildWrapper(join(bin, 'kubectl')), { mode: 0o755 });
  writeFileSync(
    join(work, 'bin/helm'),
    options.hasRealCharts ? buildWrapper(helm) : buildHelmWrapper(formatInNamespace(helm)),
    {
      mode: 0o755,
    },
  );
  const clientEnv = { HOME: work, PATH: `${work}/bin:/usr/bin:/bin`, KUBECONFIG: join(work, 'kubeconfig') };
  const attempt = (args: string[], input?: unknown) =>
    execa('kubectl', args, {
      env: clientEnv,
      extendEnv: false,
      reject: false,
      input: input === undefined ? '' : JSON.stringify(input),
    });
  const kubectl = async (args: string[], input?: unknown) => {
    const result = await attempt(args, input);
    if (result.failed) throw new Error(`kubectl ${args.join(' ')}: ${result.stderr}`);
    return result.stdout;
  };
  return {
    /** With this environment, `kubectl` and `helm` reach this server and nothing else. */
    env: clientEnv,
    /** The prefix that runs a command in this server's network namespace. */
    enter,
    token,
    kubeconfig: formatKubeconfig(token),
    attempt,
    kubectl,
    create: (...items: object[]) => kubectl(['create', '-f', '-'], { apiVersion: 'v1', kind: 'List', items }),
    list: async (...args: string[]) => JSON.parse(await kubectl(['get', ...args, '--output', 'json'])).items,
    stop,
  };
}

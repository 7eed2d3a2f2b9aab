import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startControlPlane } from '../lab/control-plane.ts';
import type { HelmMajor, LabMinor } from '../lab/programs.ts';
import { connectApi, USER_AGENT } from './api.ts';
import { startRepository } from './repository.ts';
import type { Download } from './upstream.ts';

export const API_SERVER = { host: '127.0.0.1', port: 6443 };
const PROXY_PORT = 3128;
const RELAY = fileURLToPath(new URL('relay.js', import.meta.url));

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', resources: [{ group: 'authorization.k8s.io' }] },
    { level: 'Metadata', users: ['admin'], verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
  ],
};

function buildRestrictedAdmission(minor: number, exempt: readonly string[]) {
  const configuration = {
    apiVersion: `pod-security.admission.config.k8s.io/${minor >= 25 ? 'v1' : 'v1beta1'}`,
    kind: 'PodSecurityConfiguration',
    defaults: { enforce: 'restricted' },
    exemptions: { namespaces: exempt },
  };
  const plugins = [{ name: 'PodSecurity', configuration }];
  return { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration', plugins };
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/**
 * Starts a control plane, with a scheduler, that admits only `restricted` pods by default. Its helm and kubectl find
 * these downloads at their usual addresses. A later server with the same `folder` has the same objects. The generated
 * admission config would also exempt the add-ons' namespaces, but here their labels have to admit the pods.
 */
export async function startServer(
  folder: string,
  minor: LabMinor,
  helm: HelmMajor,
  downloads: readonly Download[],
  exempt: readonly string[] = ['kube-system'],
) {
  const data = join(folder, 'data');
  mkdirSync(data, { recursive: true });
  const serverFolder = mkdtempSync(join(folder, 'server-'));
  const [policy, auditLog, apiSocket] = ['audit.json', 'audit.log', 'api.sock'].map((name) => join(serverFolder, name));
  writeFileSync(policy, JSON.stringify(AUDIT_POLICY));
  const hasPsp = minor < 23;
  const flags = [
    `--audit-policy-file=${policy}`,
    `--audit-log-path=${auditLog}`,
    ...(hasPsp ? ['--enable-admission-plugins=PodSecurityPolicy'] : []),
  ];
  const options = { hasScheduler: true, hasRealCharts: true, helm, data };
  const repository = await startRepository(serverFolder, downloads);
  const lab = await startControlPlane(
    minor,
    flags,
    hasPsp ? undefined : buildRestrictedAdmission(minor, exempt),
    options,
  );
  const [nsenter, ...enter] = lab.enter;
  const relays = [];
  const relay = async (from: { host: string; port: number } | { path: string }, to: object) => {
    // Only in this network, the address becomes a local one.
    if ('host' in from && from.host !== '127.0.0.1')
      execFileSync(nsenter, [...enter, 'ip', 'address', 'add', `${from.host}/32`, 'dev', 'lo']);
    relays.push(spawn(nsenter, [...enter, process.execPath, RELAY, JSON.stringify(from), JSON.stringify(to)]));
    await once(relays.at(-1).stdout, 'data');
  };
  await relay({ path: apiSocket }, API_SERVER);
  await relay({ host: '127.0.0.1', port: PROXY_PORT }, { path: repository.socket });
  const api = connectApi(apiSocket, lab.token);
  const { GOGC } = process.env;
  return {
    minor,
    api,
    folder: serverFolder,
    /** Listens in the control plane's network, and passes each connection on. */
    relay,
    kubeconfig: lab.kubeconfig,
    env: {
      ...lab.env,
      GOGC,
      HTTPS_PROXY: `http://127.0.0.1:${PROXY_PORT}`,
      NO_PROXY: '192.0.2.0/24',
      SSL_CERT_FILE: repository.certificate,
    },
    /** Lists the write requests that helm and kubectl have made so far. */
    listWrites: () =>
      readFileSync(auditLog, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        // The controller manager and the scheduler log in as the same user.
        .filter(({ userAgent }) => userAgent !== USER_AGENT && !userAgent.startsWith('kube-'))
        .filter(({ requestURI }) => !requestURI.includes('dryRun='))
        .map(({ verb, requestURI }) => `${verb} ${requestURI}`),
    async stop() {
      api.close();
      for (const { stdin } of relays) stdin.end();
      repository.stop();
      await lab.stop();
    },
  };
}

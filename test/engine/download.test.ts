import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findToolDownload } from '../../src/catalog/tools.ts';
import { addToCache, getCacheFolder, getToolFolder, isCached } from '../../src/engine/tools/cache.ts';
import { findChecksum } from '../../src/engine/tools/checksum.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import {
  type Consent,
  describeDownloads,
  listMissingTools,
  provideKubectl,
  provideTools,
} from '../../src/operations/phases/tools.ts';
import { createWorkstation } from '../../src/operations/workstation.ts';
import { createTerminal, formatDownloads } from '../../src/ui/terminal.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, readAllFiles } from '../support/folders.ts';
import { buildTestInput, buildValidPlan, type TestSpec } from '../support/plans.ts';

const BINARY = `#!/bin/sh\necho ran\n#${'x'.repeat(100_000)}\n`;
const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

// The kind release for this Kubernetes version has no pinned checksum, so the server's checksum file is used.
const KIND: TestSpec = { distro: 'kind', kubernetes: '1.33' };
const PATH = '/github.com/kubernetes-sigs/kind/releases/download/v0.32.0/kind-linux-amd64';
const makeFactsWithout = (tool: string) => buildHostFacts('debian-13', { tools: { [tool]: { installed: false } } });

async function listen(server: Server) {
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

type Reply = string | Buffer | ((response: ServerResponse) => void);

function makeListener(replies: Record<string, Reply>, requests: string[] = []): RequestListener {
  const all: Record<string, Reply> = {
    [PATH]: BINARY,
    [`${PATH}.sha256sum`]: `${sha256(BINARY)}  kind-linux-amd64\n`,
    ...replies,
  };
  return ({ url = '' }, response) => {
    requests.push(url);
    const reply = all[new URL(url, 'http://server').pathname];
    if (typeof reply === 'function') reply(response);
    else response.writeHead(reply === undefined ? 404 : 200).end(reply);
  };
}

const redirect = (location: string) => (response: ServerResponse) => response.writeHead(302, { location }).end();

async function setUp(replies: Record<string, Reply> = {}, files: Record<string, string> = {}) {
  const requests: string[] = [];
  const folder = makeTempDir(files);
  const base = `http://${await listen(createServer(makeListener(replies, requests)))}`;
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: makeTempDir(), KUBEUSHER_TOOLS_URL: base };
  const stop = new AbortController();
  const session = { ...createTerminal(new PassThrough(), stop.signal), workstation: { ...createWorkstation(), env } };
  const setting = { folder, env };
  const provide = (consent: Consent = 'given', cluster = buildValidPlan(KIND, makeFactsWithout('kind')).cluster) =>
    provideTools(cluster, folder, session, consent);
  const listCached = () => (existsSync(getCacheFolder(env)) ? readdirSync(getCacheFolder(env)) : []);
  return { asked: requests, base, env, folder, setting, session, stop, provide, left: listCached };
}

describe('a missing tool', () => {
  test('is listed, downloaded through redirects, runs, and is not requested again', async () => {
    const {
      provide,
      asked: requests,
      setting,
      base,
      env,
    } = await setUp({
      [PATH]: redirect('/once'),
      '/once': redirect('/twice?signature=a'),
      '/twice': BINARY,
    });
    env.XDG_CACHE_HOME = join(makeTempDir(), "a cache's folder");
    const { cluster } = buildValidPlan(KIND, makeFactsWithout('kind'));
    expect(formatDownloads(describeDownloads(await listMissingTools(cluster, setting), env))[1].text).toBe(
      `  kind v0.32.0 from ${base}${PATH}`,
    );
    const { findings, folders } = await provide();
    expect([findings, folders]).toEqual([[], [join(env.XDG_CACHE_HOME, 'kubeusher/tools/kind-v0.32.0-linux-amd64')]]);
    expect((await execa(join(folders[0], 'kind'))).stdout).toBe('ran');
    requests.length = 0;
    for (const consent of ['none', 'ask', 'given'] as const) expect((await provide(consent)).folders).toEqual(folders);
    expect([await listMissingTools(cluster, setting), requests]).toEqual([[], []]);
  });

  test('is never fetched without consent', async () => {
    const { provide, asked: requests, left: listCached } = await setUp();
    expect(await provide('none')).toEqual({ findings: [], folders: [], variables: {} });
    await expect(provide('ask')).rejects.toMatchObject({ id: 'consent-needed' });
    expect([requests, listCached()]).toEqual([[], []]);
  });

  const half = BINARY.slice(0, 50_000);
  test.each<[string, Record<string, Reply>, string]>([
    [
      'interrupted',
      {
        [PATH]: (response) =>
          response.writeHead(200, { 'content-length': BINARY.length }).write(half, () => response.destroy()),
      },
      'bytes',
    ],
    ['truncated without a content length', { [PATH]: half }, `should have ${sha256(BINARY)}`],
    ['corrupt', { [PATH]: BINARY.replace('ran', 'bad') }, `should have ${sha256(BINARY)}`],
    ['empty', { [PATH]: '' }, 'should have'],
    ['gone', { [PATH]: redirect('/gone') }, '404'],
    ['redirected in a loop', { [PATH]: redirect(PATH) }, 'redirects'],
    ['without a checksum file', { [`${PATH}.sha256sum`]: redirect('/gone') }, '404'],
    ['with a login page for a checksum', { [`${PATH}.sha256sum`]: '<html>Log in</html>' }, 'has no checksum'],
  ])('%s is one error and leaves nothing', async (_, replies, cause) => {
    const { provide, left: listCached } = await setUp(replies);
    expect(await provide()).toMatchObject({
      findings: [{ id: 'tool-download-failed', severity: 'error', message: expect.stringContaining(cause) }],
      folders: [],
    });
    expect(listCached()).toEqual([]);
  });

  test("a pinned checksum takes precedence over the server's", async () => {
    const path = PATH.replace('v0.32.0', 'v0.33.0');
    const { provide, asked: requests } = await setUp({ [path]: BINARY, [`${path}.sha256sum`]: sha256(BINARY) });
    const { findings } = await provide(
      'given',
      buildValidPlan({ ...KIND, kubernetes: '1.37' }, makeFactsWithout('kind')).cluster,
    );
    expect([findings[0].message, requests]).toEqual([expect.stringContaining('should have aee61515'), [path]]);
  });

  test('Ctrl-C in the middle leaves nothing', async () => {
    const {
      provide,
      left: listCached,
      stop,
    } = await setUp({ [PATH]: (response) => response.write(half, () => stop.abort()) });
    await expect(provide()).rejects.toBeInstanceOf(InterruptedError);
    expect(listCached()).toEqual([]);
  });

  test('concurrent runs all end with the complete binary', async () => {
    const waiting: ServerResponse[] = [];
    const replyTogether = (response: ServerResponse) => {
      if (waiting.push(response) === 3) for (const each of waiting) each.end(BINARY);
    };
    const { provide, env } = await setUp({ [PATH]: replyTogether });
    const results = await Promise.all([provide(), provide(), provide()]);
    expect(results.map(({ findings, folders }) => [findings, folders.length])).toEqual(Array(3).fill([[], 1]));
    expect(readAllFiles(getCacheFolder(env))).toEqual({
      'kind-v0.32.0-linux-amd64/kind': BINARY,
      'kind-v0.32.0-linux-amd64/sha256': sha256(BINARY),
    });
  });

  test("a damaged copy is not used but replaced, and a killed run's files are removed", async () => {
    const { provide, env, left: listCached } = await setUp();
    const binary = join((await provide()).folders[0], 'kind');
    edit(binary, () => half);
    for (const name of ['old', 'young']) mkdirSync(join(getCacheFolder(env), `.unfinished-${name}`));
    utimesSync(join(getCacheFolder(env), '.unfinished-old'), 0, 0);
    expect((await provide('none')).folders).toEqual([]);
    await provide();
    expect(readFileSync(binary, 'utf8')).toBe(BINARY);
    expect(listCached()).toEqual(['.unfinished-young', 'kind-v0.32.0-linux-amd64']);
  });

  test('a cache that cannot be written is a finding', async () => {
    const { provide, env } = await setUp();
    env.XDG_CACHE_HOME = join(makeTempDir({ file: '' }), 'file');
    expect((await provide()).findings).toMatchObject([{ fix: expect.stringContaining('XDG_CACHE_HOME') }]);
  });

  test('is unpacked from its archive', async () => {
    const source = makeTempDir({ 'linux-amd64/helm': BINARY, 'linux-amd64/LICENSE': '' });
    const archive = Buffer.from(
      (await execa('tar', ['-cz', 'linux-amd64'], { cwd: source, encoding: 'buffer', stripFinalNewline: false }))
        .stdout,
    );
    const path = '/get.helm.sh/helm-v3.20.0-linux-amd64.tar.gz';
    const { env } = await setUp({ [path]: archive, [`${path}.sha256sum`]: sha256(archive) });
    const helm = findToolDownload('helm', 'v3.20.0', 'linux-amd64') ?? expect.unreachable();
    await addToCache(helm, { env });
    expect(readAllFiles(getToolFolder(helm, env))).toEqual({ helm: BINARY, sha256: sha256(BINARY) });
    expect(await isCached(helm, env)).toBe(true);
  });

  test('comes from the artifacts, verified, without a request', async () => {
    const file = 'tools/kind-v0.32.0-linux-amd64';
    const { provide, asked: requests, folder } = await setUp({}, { [`files/${file}`]: BINARY });
    const { cluster } = buildValidPlan({ ...KIND, artifacts: 'files' }, makeFactsWithout('kind'), {
      artifactFiles: [file],
    });
    expect((await provide('given', cluster)).findings[0].message).toMatch(
      /\.sha256 is missing\. It is a copy of https:/,
    );
    writeFileSync(join(folder, `files/${file}.sha256`), sha256('other'));
    expect((await provide('given', cluster)).findings[0].message).toContain('should have');
    writeFileSync(join(folder, `files/${file}.sha256`), `\ufeff${sha256(BINARY).toUpperCase()}\r\n`, 'utf16le');
    expect([(await provide('given', cluster)).folders.length, requests]).toEqual([1, []]);
  });

  test("kubectl for an existing cluster has the spec's minor version", async () => {
    const path = '/dl.k8s.io/release/v1.38.0/bin/linux/amd64/kubectl';
    const { folder, session } = await setUp({ [path]: BINARY, [`${path}.sha256`]: sha256(BINARY) });
    const provide = (facts = makeFactsWithout('kubectl')) =>
      provideKubectl(buildTestInput({ distro: 'existing', kubernetes: '1.38' }, facts), folder, session, 'given');
    expect((await provide()).folders).toEqual([expect.stringContaining('kubectl-v1.38.0-linux-amd64')]);
    expect((await provide(buildHostFacts('debian-13'))).folders).toEqual([]);
  });
});

describe('the connection to the download server', () => {
  test.each(['http://mirror.test', 'http://127.0.0.1.mirror.test', 'file:///tmp', 'https://me:hunter2@mirror.test'])(
    'rejects the mirror URL %s',
    async (base) => {
      const { provide, env } = await setUp();
      env.KUBEUSHER_TOOLS_URL = base;
      await expect(provide()).rejects.toMatchObject({ message: 'KUBEUSHER_TOOLS_URL is not a plain https URL.' });
    },
  );

  test('needs a trusted certificate, and never follows a redirect from https to http', async () => {
    const { provide, env, base, asked: requests } = await setUp();
    const keys = makeTempDir();
    const request =
      'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    await execa('openssl', request.split(' '), { cwd: keys });
    const serve = async (replies: Record<string, Reply>) => {
      const server = createTlsServer(readAllFiles(keys), makeListener(replies));
      env.KUBEUSHER_TOOLS_URL = `https://${await listen(server as unknown as Server)}`;
      return (await provide()).findings.map(({ message }) => message).join();
    };
    expect(await serve({})).toContain('certificate');
    env.CURL_CA_BUNDLE = join(keys, 'cert');
    expect(await serve({ [PATH]: redirect(base + PATH) })).toMatch(/Protocol "?http/);
    expect([await serve({}), requests]).toEqual(['', []]);
  });

  test("goes through the environment's proxy", async () => {
    const { provide, env, base, asked: requests } = await setUp();
    const proxied: string[] = [];
    env.http_proxy = `http://${await listen(createServer(makeListener({}, proxied)))}`;
    expect((await provide()).findings).toEqual([]);
    expect([proxied, requests]).toEqual([[`${base}${PATH}.sha256sum`, base + PATH], []]);
  });

  test("goes through the spec's proxy, whose password is never shown", async () => {
    const { provide, env } = await setUp({}, { login: '\ufeffme:hunter2@/:$"\r\n' });
    const seen: string[] = [];
    const proxy = createServer().on('connect', ({ url, headers }, socket) => {
      seen.push(`${url} ${Buffer.from(headers['proxy-authorization']?.slice(6) ?? '', 'base64')}`);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    const url = `http://${await listen(proxy)}`;
    env.KUBEUSHER_TOOLS_URL = 'https://mirror.invalid';
    const withLogin = (file: string) =>
      buildValidPlan({ ...KIND, proxy: { url, credentials: { file } } }, makeFactsWithout('kind')).cluster;
    const { findings, variables } = await provide('given', withLogin('login'));
    expect(seen).toEqual(['mirror.invalid:443 me:hunter2@/:$"']);
    expect(JSON.stringify(findings)).toMatch(/^(?!.*hunter2).*403/);
    expect(variables.HTTPS_PROXY).toBe(url.replace('//', '//me:hunter2%40%2F%3A%24%22@'));
    await expect(provide('given', withLogin('other'))).rejects.toThrow('The file other is missing.');
  });
});

test('a checksum is found only under the exact file name', () => {
  const [a, b] = [sha256('a'), sha256('b')];
  const text = `${a} rke_linux-arm64\r\n${b} *build/bin/rke_linux-arm\r\n`;
  expect(['rke_linux-arm64', 'rke_linux-arm', 'rke'].map((name) => findChecksum(text, name))).toEqual([
    a,
    b,
    undefined,
  ]);
});

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { traefik } from '../../src/addons/traefik.ts';
import { Upstream } from '../charts/upstream.ts';
import { TRAEFIK_RELEASE } from './image.ts';
import { DOCKER, FOLDER, KUBEUSHER, useKindGuest } from './kind-guest.ts';

const CLONES = process.env.KUBEUSHER_LAB_CLONES;
const PRESET = parse(readFileSync(new URL('../../presets/kind-laptop.yaml', import.meta.url), 'utf8'));
const ARTIFACTS = '/srv/artifacts';

// The tests share one guest, and each continues from the one before it.
describe.skipIf(!CLONES)("the preset kind-laptop, where KUBEUSHER_LAB_CLONES has a clone of Traefik's chart", () => {
  const { run, expectSuccess, kubeusher } = useKindGuest(DOCKER, { ...PRESET, artifacts: ARTIFACTS });
  let ending: string;
  beforeAll(async () => {
    const { version } = traefik.releases[0];
    const [{ file }] = new Upstream(resolve(process.env.INIT_CWD ?? '', CLONES)).getDownloads('traefik', version);
    await run(`install -D /dev/stdin ${ARTIFACTS}/charts/traefik-${version}.tgz`, readFileSync(file));
    await run('mv /srv/kind/traefik.tar /srv/kind/images/');
    await kubeusher('generate');
    // This is the release that conda-forge has.
    await run(`echo 'image: { tag: v${TRAEFIK_RELEASE} }' >>${FOLDER}/helm/traefik.values.yaml`);
  });

  test('apply ends at a URL that shows the page', async () => {
    ending = await expectSuccess([...KUBEUSHER, 'apply', '--yes']);
    const url = ending.match(/http:\/\/localhost\S*/g)?.at(-1);
    expect(await expectSuccess(['curl', '--fail', '--silent', `${url}`])).toContain('<h1>Hello from laptop</h1>');
  });

  test('the commands that it prints build an image and push it, and a pod runs that image', async () => {
    const commands = ending.match(/docker (build|push) .*/g);
    expect(commands, ending).toHaveLength(2);
    await run(`cd ${FOLDER}/src; cp /usr/bin/busybox .; printf 'FROM scratch\\nCOPY busybox /\\n' >Dockerfile
      ${commands.join('; ')}`);
    const image = `--image=${commands[1].split(' ').at(-1)}`;
    await expectSuccess(['kubectl', 'run', 'app', image, '--', '/busybox', 'sleep', '86400']);
    await expectSuccess(['kubectl', 'wait', '--for=condition=Ready', '--timeout=10m', 'pod/app']);
  });

  test("destroy removes the cluster and its registry, and keeps the mounted folder's files", async () => {
    await kubeusher('destroy', '--yes');
    expect(await run(`docker ps --all --quiet; docker volume ls --quiet; ls ${FOLDER}/src`)).toBe(
      'Dockerfile\nbusybox',
    );
  });
});

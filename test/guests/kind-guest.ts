import { afterAll, beforeAll, expect } from 'vitest';
import { registry } from '../../src/addons/registry.ts';
import { formatShellLine } from '../../src/model/command.ts';
import { getLabBinary } from '../lab/programs.ts';
import { LAB, startGuestWithCheckout } from './checkout.ts';
import { type Guest, INSTALL, KERNEL_ARGS } from './guest.ts';
import { readHostState } from './host-state.ts';
import { PROGRAMS } from './image.ts';
import { buildKindFiles, NODE_IMAGE } from './kind-spec.ts';

export const FOLDER = '/srv/cluster';
export const KUBEUSHER = ['node', `${LAB}/checkout/bin/kubeusher.js`];

export const DOCKER = {
  name: 'Docker under AppArmor',
  engine: 'docker',
  kernel: KERNEL_ARGS.apparmor,
  prepare: `${INSTALL} docker.io docker-cli`,
  isProtected: 'aa-enabled && docker info | grep -q apparmor',
};

export const PODMAN = {
  name: 'Podman under SELinux enforcing',
  engine: 'podman',
  kernel: KERNEL_ARGS.enforcing,
  // Node needs the boolean under Debian's policy, as docs/getting-started.md says.
  prepare: `${INSTALL} podman aardvark-dns; setsebool allow_execmem on`,
  isProtected: '[ "$(getenforce)" = Enforcing ] && podman info | grep -q "selinuxEnabled: true"',
};

/** Builds the commands that import the images of the node and of the registry, which suit Docker and Podman alike. */
const importImages = (engine: string) =>
  `${engine} import --change 'ENTRYPOINT ["/usr/local/bin/entrypoint", "/sbin/init"]' --change 'ENV container=docker' \\
    --change 'STOPSIGNAL SIGRTMIN+3' /srv/kind/node.tar ${NODE_IMAGE}
  ${engine} import --change 'ENTRYPOINT ["/usr/bin/docker-registry", "serve", "/etc/registry.yml"]' \\
    --change 'VOLUME /var/lib/registry' /srv/kind/registry.tar docker.io/library/registry:${registry.releases[0].version}`;

/**
 * Starts a guest for the enclosing suite, with the engine, and with these settings over the lab's spec in `FOLDER`.
 * kind runs where kubeusher does, so both run in the guest.
 */
export function useKindGuest({ engine, kernel, prepare }: typeof DOCKER, settings: object) {
  let guest: Guest;
  beforeAll(async () => {
    guest = await startGuestWithCheckout(kernel, {
      'bin/kind': getLabBinary('tools', 'kind'),
      'bin/helm': getLabBinary('tools', 'helm'),
      'bin/kubectl': `${PROGRAMS}/kubectl`,
    });
    await guest.run(`${prepare}; ${importImages(engine)}`);
    // An engine sets some things up for its first container, and turns on IPv6 forwarding for its first network with
    // IPv6, which kind's has. They must not count as the cluster's leftovers.
    await guest.run(
      `${engine} network create --ipv6 --subnet fd00:1::/64 first; ${engine} run --rm --network first --entrypoint true ${NODE_IMAGE}; ${engine} network rm first`,
    );
    for (const [path, content] of Object.entries(buildKindFiles(FOLDER, settings)))
      await guest.run(`install -D -m 644 /dev/stdin ${path}`, JSON.stringify(content));
  });
  afterAll(() => guest?.stop());

  const attempt = (command: string[], input?: string) =>
    guest.runOnWorkstation(['ssh', 'root@node1', `cd ${FOLDER} && PATH=${LAB}/bin:$PATH ${formatShellLine(command)}`], {
      input,
      isShown: Boolean(process.env.KUBEUSHER_LAB_SHOW),
    });
  const expectSuccess = async (command: string[], input?: string) => {
    const { exitCode, stdout, all } = await attempt(command, input);
    expect(exitCode, all).toBe(0);
    return stdout;
  };
  return {
    run: (script: string, input?: string | Buffer) => guest.run(script, input),
    /** Runs a command in `FOLDER`. */
    attempt,
    expectSuccess,
    kubeusher: async (...args: string[]) => JSON.parse(await expectSuccess([...KUBEUSHER, ...args, '--json'])),
    async readState() {
      const engineState = await guest.run(
        `${engine} ps --all --quiet; ${engine} volume ls --quiet; ${engine} network ls`,
      );
      // /root/.kube is ignored, because it contains kubectl's cache and the user's kubeconfig.
      return [...(await readHostState(guest)), ...engineState.split('\n')].filter(
        (line) => !line.includes('/root/.kube'),
      );
    },
  };
}

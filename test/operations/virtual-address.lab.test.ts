import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';

const SCRIPT = fileURLToPath(new URL('../../templates/find-address-holder.sh', import.meta.url));

/** Two new network namespaces, joined by a cable. The script runs in the first, which has 192.0.2.1. */
const ON_CABLE = `set -e
unshare --net sleep 60 &
until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.05; done
ip link add near type veth peer name far netns $!
ip address add 192.0.2.1/24 dev near && ip link set near up
nsenter --net=/proc/$!/ns/net sh -c 'ip address add 192.0.2.2/24 dev far && ip link set far up'
"$@"`;

const runOnCable = (...argv: string[]) =>
  execa('unshare', ['--net', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', ON_CABLE, 'sh', ...argv]);

describe('the test for who has an address', () => {
  useComponent('a network namespace', () => runOnCable('true'));

  test.each([
    ['192.0.2.1', 'self'],
    ['192.0.2.2', 'other'],
    ['192.0.2.3', 'nobody'],
    ['198.51.100.1', 'unknown'],
  ])('%s is held by %s', async (address, holder) => {
    expect((await runOnCable('sh', SCRIPT, address)).stdout).toBe(holder);
  });
});

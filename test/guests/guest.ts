import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll } from 'vitest';
import { formatShellLine } from '../../src/model/command.ts';
import { holdNamespaces } from '../lab/hosts-namespace.ts';
import { getLabBinary } from '../lab/programs.ts';
import { IMAGE, LOCK, PROGRAMS } from './image.ts';

export const ADDRESS = '10.0.2.15';
export const WORKSTATION = '10.0.2.2';
const BOOT_TIMEOUT_MS = 600_000;
const SSH_FAILED = 255;
/** A Vitest worker outlives a runner that is killed, and gets only a `disconnect` event. */
const EXIT_EVENTS = ['disconnect', 'SIGINT', 'SIGTERM'];

/** Kernel arguments. The image has both security modules, and its SELinux config always says `enforcing`. */
export const KERNEL_ARGS = {
  apparmor: 'security=apparmor',
  enforcing: 'security=selinux',
  permissive: 'security=selinux enforcing=0',
  neither: 'security=none',
};

export const CGROUP_V1 = 'systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1';

/** Installs the packages that follow it, from the repository in the guest's image. */
export const INSTALL =
  'export DEBIAN_FRONTEND=noninteractive; apt-get -qq update; apt-get -qq install --no-install-recommends';

export const SWAP_ON = `fallocate --length 64M /swapfile; chmod 600 /swapfile; mkswap --quiet /swapfile
! selinuxenabled || chcon --type swapfile_t /swapfile; echo '/swapfile none swap sw 0 0' >>/etc/fstab; swapon --all`;

/** Options for `expect.poll`. The timeout is long, because it only catches what never happens. */
export const POLL_OPTIONS = { timeout: 480_000, interval: 5000 };

/** With libraries at random addresses, QEMU translates them anew for each process, which triples its start. */
const SPEED_OPTIONS = 'norandmaps mitigations=off cryptomgr.notests preempt=none';

/**
 * While the kernel patches its own code at boot, the other emulated core sometimes hits a breakpoint that was already
 * removed. The kernel then panics ("Oops: int3"), and this argument makes it boot again.
 */
const REBOOT_ON_PANIC = 'panic=1';

/** Reduces the switches between processes, each of which empties QEMU's caches. */
export const LONG_TIME_SLICES =
  'cd /sys/kernel/debug/sched; echo 30000000 >base_slice_ns; echo NO_WAKEUP_PREEMPTION >features';

function buildQemuArguments(dir: string, kernel: string, secondDisk?: string) {
  return [
    ...['-accel', 'tcg,thread=multi', '-cpu', 'qemu64', '-smp', '2', '-m', '4096', '-nodefaults', '-display', 'none'],
    ...['-kernel', join(IMAGE, 'vmlinuz'), '-initrd', join(IMAGE, 'initrd.img')],
    ...['-append', `root=/dev/vda rw console=ttyS0 net.ifnames=0 quiet ${SPEED_OPTIONS} ${REBOOT_ON_PANIC} ${kernel}`],
    // The disk's changes go to an unnamed file, and so are discarded when QEMU exits.
    ...['-drive', `file=${join(IMAGE, 'disk.raw')},format=raw,if=virtio,snapshot=on,cache=unsafe`],
    ...(secondDisk ? ['-drive', `file=${secondDisk},format=raw,if=virtio,readonly=on`] : []),
    ...['-uuid', randomUUID(), '-device', 'virtio-rng-pci', '-serial', `file:${join(dir, 'console')}`],
  ];
}

/** Writes an ssh wrapper that knows the guest as `node1`, and links kubectl and helm beside it. */
function writeTools(dir: string) {
  const config = [
    `HostName ${ADDRESS}`,
    'KexAlgorithms curve25519-sha256',
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `IdentityFile "${IMAGE}/key"`,
  ];
  writeFileSync(join(dir, 'config'), [...config, `UserKnownHostsFile "${dir}/known_hosts"`, ''].join('\n'));
  writeFileSync(join(dir, 'known_hosts'), `${ADDRESS} ${readFileSync(join(IMAGE, 'host-key.pub'), 'utf8')}`);
  mkdirSync(join(dir, 'bin'));
  const ssh = formatShellLine(['/usr/bin/ssh', '-F', join(dir, 'config')]);
  writeFileSync(join(dir, 'bin/ssh'), `#!/bin/sh\nexec ${ssh} "$@"\n`, { mode: 0o755 });
  symlinkSync(join(PROGRAMS, 'kubectl'), join(dir, 'bin/kubectl'));
  symlinkSync(getLabBinary('tools', 'helm'), join(dir, 'bin/helm'));
}

/** Starts a fresh Debian 13 server. `root`, `admin` (with sudo) and `plain` (without) all log in with a key. */
export async function startGuest(kernel: string, secondDisk?: string) {
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-guest-'));
  writeTools(dir);
  const script = fileURLToPath(new URL('machine.sh', import.meta.url));
  const holder = holdNamespaces(
    ['net', 'mount', 'pid'],
    [script, LOCK, ...buildQemuArguments(dir, kernel, secondDisk)],
  );
  const stopAndExit = () => stop().finally(() => process.kill(process.pid));
  for (const event of EXIT_EVENTS) process.once(event, stopAndExit);
  const stop = async () => {
    for (const event of EXIT_EVENTS) process.off(event, stopAndExit);
    await holder.stop();
    rmSync(dir, { recursive: true, force: true });
  };

  const env = { HOME: dir, TMPDIR: dir, PATH: `${dir}/bin:/usr/bin:/bin` };
  /** Runs a command on the workstation: this machine, with no network except the link to the guest. */
  const runOnWorkstation = async (
    command: string[],
    { cwd = dir, input = '' as string | Buffer, isShown = false } = {},
  ) => {
    const enter = ['--target', String(await holder.up()), '--net', '--mount', '--pid', `--wdns=${cwd}`];
    const stderr = isShown ? (['pipe', 'inherit'] as const) : 'pipe';
    return execa('nsenter', [...enter, ...command], {
      input,
      stderr,
      env,
      extendEnv: false,
      reject: false,
      all: true,
      detached: true,
    });
  };
  const login = ['ssh', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=60', '-o', 'ServerAliveInterval=30'];
  const shared = ['-o', 'ControlMaster=auto', '-o', `ControlPath=${dir}/root`, '-o', 'ControlPersist=yes'];
  const attempt = (script: string, input?: string | Buffer) =>
    runOnWorkstation([...login, ...shared, 'root@node1', `set -e; ${script}`], { input });
  const readConsole = () => readFileSync(join(dir, 'console'), 'utf8');
  const readConsoleTail = () => `\nThe guest's console:\n${readConsole().slice(-4000)}`;
  const run = async (script: string, input?: string | Buffer) => {
    const { failed, exitCode, stdout, all } = await attempt(script, input);
    if (failed) throw new Error(`${script}\n${all}${exitCode === SSH_FAILED ? readConsoleTail() : ''}`);
    return stdout;
  };

  let bootId = '';
  const awaitBoot = async () => {
    for (const deadline = Date.now() + BOOT_TIMEOUT_MS; Date.now() < deadline; await sleep(2000)) {
      const readBootId =
        'systemctl is-system-running --wait | grep -qxE "running|degraded" && cat /proc/sys/kernel/random/boot_id';
      const { failed, stdout } = await runOnWorkstation([...login, 'root@node1', readBootId]);
      if (failed || stdout === bootId) continue;
      bootId = stdout;
      await run(LONG_TIME_SLICES);
      return;
    }
    throw new Error(`The guest did not boot.${readConsoleTail()}`);
  };
  try {
    await awaitBoot();
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    /** The workstation's home, which is deleted when the guest stops. */
    dir,
    runOnWorkstation,
    /** Runs a shell script as root, and returns its output. Throws if any of its commands fails. */
    run,
    attempt,
    readConsole,
    /** Nobody logs in again until `wait` has ended. */
    async reboot(wait?: () => Promise<unknown>) {
      await attempt('systemctl reboot');
      await runOnWorkstation([...login, ...shared, '-O', 'exit', 'root@node1']);
      await wait?.();
      await awaitBoot();
    },
    stop,
  };
}

export type Guest = Awaited<ReturnType<typeof startGuest>>;

/** Starts one guest for the enclosing suite. The tests fail if it cannot start. */
export function useGuest(kernel: string, prepare?: (guest: Guest) => Promise<unknown>) {
  let guest: Guest;
  beforeAll(async () => {
    guest = await startGuest(kernel);
    await prepare?.(guest);
  });
  afterAll(() => guest?.stop());
  return () => guest;
}

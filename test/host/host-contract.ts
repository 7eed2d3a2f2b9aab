import { expect, test } from 'vitest';
import type { Host } from '../../src/host/host.ts';
import { EVENTUALLY } from './fixtures.ts';

const SPECIAL_CHARACTERS = `it's "a" $(b) \`c\` \\n %s !d é\n\n\ttwo\r\n`;

export async function runShellText(host: Host, script: string, root = false): Promise<string> {
  const { exitCode, stdout, stderr } = await host.run({ argv: ['sh', '-c', script], root });
  expect(exitCode, stderr).toBe(0);
  return stdout.trim();
}

export async function expectEnded(host: Host, pid: string): Promise<void> {
  const state = `sed 's/.*) //' /proc/${pid}/stat 2>/dev/null || ps -o stat= -p ${pid} 2>/dev/null || true`;
  expect(pid).toMatch(/^\d+$/);
  await expect.poll(() => runShellText(host, state), EVENTUALLY).toMatch(/^(Z|$)/);
}

/** Tests the behaviour required of every host that runs commands. `folder` returns a new empty directory on it. */
export function testHostContract(host: () => Host, folder: () => Promise<string> | string, root = false): void {
  test('passes arguments, variables and input on unchanged', async () => {
    const script = 'printf "%s|%s|" "$1" "$WORD"; cat; printf problem >&2; exit 3';
    const result = await host().run(
      { argv: ['sh', '-c', script, 'sh', SPECIAL_CHARACTERS], env: { WORD: SPECIAL_CHARACTERS }, root },
      { input: SPECIAL_CHARACTERS },
    );
    expect(result).toEqual({
      exitCode: 3,
      stdout: [SPECIAL_CHARACTERS, SPECIAL_CHARACTERS, SPECIAL_CHARACTERS].join('|'),
      stderr: 'problem',
    });
  });

  test('closes stdin, and tolerates input that is not read', async () => {
    expect(await host().run({ argv: ['cat'], root })).toEqual({ exitCode: 0, stdout: '', stderr: '' });
    expect(await host().run({ argv: ['true'], root }, { input: 'x'.repeat(1_000_000) })).toMatchObject({ exitCode: 0 });
  });

  test('returns 127 for a missing command, and finds commands in /usr/sbin', async () => {
    expect((await host().run({ argv: ['no-such-program'], root })).exitCode).toBe(127);
    expect((await runShellText(host(), 'echo "$PATH"', root)).split(':')).toEqual(
      expect.arrayContaining(['/usr/sbin', '/opt/bin']),
    );
  });

  test('runs in the given directory, and does not run if the directory is missing', async () => {
    const cwd = await folder();
    await host().run({ argv: ['touch', 'here'], root }, { cwd });
    expect(await host().read(`${cwd}/here`)).toBe('');
    const result = await host().run({ argv: ['echo', 'ran'], root }, { cwd: `${cwd}/missing` });
    expect(result.stdout).toBe('');
    expect([0, 127]).not.toContain(result.exitCode);
  });

  test('reports the lines of both streams', async () => {
    const lines: string[] = [];
    await host().run(
      { argv: ['sh', '-c', 'echo a; echo b >&2; printf c'], root },
      { onLine: (line) => lines.push(line) },
    );
    expect(lines.sort()).toEqual(['a', 'b', 'c']);
  });

  test('kills a command and its children on abort', async () => {
    const stop = new AbortController();
    const result = await host().run(
      { argv: ['sh', '-c', 'sleep 600 & echo $!; wait'], root },
      { signal: stop.signal, onLine: () => stop.abort() },
    );
    expect(result.exitCode).toBeNull();
    await expectEnded(host(), result.stdout.trim());
  });

  test('starts nothing once aborted', async () => {
    const path = `${await folder()}/made`;
    expect((await host().run({ argv: ['touch', path], root }, { signal: AbortSignal.abort() })).exitCode).toBeNull();
    expect(await host().read(path)).toBeNull();
  });

  test('replaces a file atomically, sets its mode and creates its directories', async () => {
    const dir = `${await folder()}/new folder`;
    await host().write(`${dir}/f`, 'old', { mode: 0o666, root });
    expect(await runShellText(host(), `ln '${dir}/f' '${dir}/old'; ls -l '${dir}/f'`, root)).toMatch(/^-rw-rw-rw-/);
    await host().write(`${dir}/f`, SPECIAL_CHARACTERS.repeat(20_000), { mode: 0o600, root });
    expect(await host().read(`${dir}/f`, { root })).toBe(SPECIAL_CHARACTERS.repeat(20_000));
    expect(await host().read(`${dir}/old`)).toBe('old');
    expect(await runShellText(host(), `ls -l '${dir}/f'`)).toMatch(/^-rw-------/);
    expect(await runShellText(host(), `ls -A '${dir}'`)).toBe('f\nold');
  });

  test('distinguishes a missing file from one that cannot be read or written', async () => {
    const dir = await folder();
    await runShellText(host(), `mkdir '${dir}/folder'`);
    expect(await host().read(`${dir}/missing`, { root })).toBeNull();
    await expect(host().read(`${dir}/folder`, { root })).rejects.toThrow('Cannot read');
    await expect(host().write(`${dir}/folder`, 'x', { mode: 0o644, root })).rejects.toThrow('it is a folder');
    expect(await runShellText(host(), `ls -A '${dir}'`)).toBe('folder');
  });
}

/** Tests the behaviour required of a host with `runBatch`. If `root` is set, the user may use sudo. */
export function testBatchContract(host: () => Host, root = false): void {
  const script = (text: string, input?: string) => ({ command: { argv: ['sh', '-c', text], root }, input });

  test('a batch gives each command the same result as a separate run, as the requested user', async () => {
    const printAll = 'printf "%s|%s|" "$1" "$WORD"; cat; printf problem >&2; exit 255';
    const commands = [
      script('cat'),
      {
        command: { argv: ['sh', '-c', printAll, 'sh', SPECIAL_CHARACTERS], env: { WORD: SPECIAL_CHARACTERS }, root },
        input: SPECIAL_CHARACTERS,
      },
      script('cat', SPECIAL_CHARACTERS.repeat(2000)),
      script('echo "@ku 0 end"; echo "$PATH"'),
      { command: { argv: ['id', '-u'], root } },
      { command: { argv: ['id', '-u'] } },
    ];
    const alone = await Promise.all(commands.map(({ command, input }) => host().run(command, { input })));
    expect(await host().runBatch?.(commands)).toEqual(alone);
    expect(await host().runBatch?.([{ command: { argv: ['no-such-program'] } }])).toMatchObject([{ exitCode: 127 }]);
  });

  test('a command that hangs in a batch has no result, does not affect the others, and is killed', async () => {
    const file = await runShellText(host(), 'mktemp', root);
    const commands = [script(`echo $$ >${file}; echo partial; exec sleep 600`), script('echo whole')];
    expect(await host().runBatch?.(commands, { limitMs: 3000 })).toEqual([
      undefined,
      { exitCode: 0, stdout: 'whole\n', stderr: '' },
    ]);
    await expectEnded(host(), await runShellText(host(), `cat ${file}; rm ${file}`, root));
  });

  test('the first command of a batch can end before the others start', async () => {
    const file = await runShellText(host(), 'mktemp', root);
    const commands = [script(`sleep 0.3; echo first >${file}; exit 3`), script(`cat ${file}; rm ${file}`)];
    const results = await host().runBatch?.(commands, { isFirstAlone: true });
    expect(results).toMatchObject([{ exitCode: 3 }, { exitCode: 0, stdout: 'first\n' }]);
  });

  test('the input of a batch does not appear in any process list', async () => {
    const [result] = (await host().runBatch?.([script('cat /proc/[0-9]*/cmdline; cat', 'join-token-1234')])) ?? [];
    expect(result?.stdout.match(/join-token-1234/g)).toHaveLength(1);
  });
}

import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare, measurePeakMegabytes, printMemory, timeUntilExit } from './measure.js';

const LIMIT_MS = 3000;

const makeId = (n) => (n * 2654435761).toString(16).padStart(16, '0').repeat(4);
// The lines that a busy node logs. One in eight is an error that matches no pitfall.
const ROUTINE_LINES = [
  (n) =>
    `Jan 02 10:34:46 node-1 k3s[812]: I0102 10:34:46.${n} 812 reconciler_common.go:251] "operationExecutor.VerifyControllerAttachedVolume started for volume \\"kube-api-access-${n}\\"" pod="shop/web-${n}"`,
  (n) => `time="2026-01-02T10:34:46.${n}Z" level=info msg="StartContainer for \\"${makeId(n)}\\" returns successfully"`,
  (n) =>
    `{"level":"info","ts":"2026-01-02T10:34:46Z","caller":"mvcc/index.go:214","msg":"compact tree index","revision":${n}}`,
  (n) => `time="2026-01-02T10:34:46Z" level=info msg="PullImage \\"registry.example.com/shop/web:${n}\\""`,
  (n) =>
    `E0102 10:34:46.${n} 812 log.go:32] "ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = an error occurred when try to find container \\"${makeId(n)}\\": not found"`,
  (n) => `Jan 02 10:34:46 node-1 systemd[1]: Started libcontainer container ${makeId(n)}.`,
  (n) => `\x1b[36mINFO\x1b[0m[${n}] [healthcheck] service [kubelet] on host [192.0.2.10] is healthy`,
  (n) => `192.0.2.${n % 250} - - "GET /healthz HTTP/1.1" 200 ${n % 900} "-" "kube-probe/1.34"`,
];

// A failing node adds one of these to every 25 lines: a known cause, or a denial that no pitfall explains.
const FAILURE_LINES = [
  (n) =>
    `Jan 02 10:34:46 node-1 kubelet[${n}]: E0102 10:34:46.${n} ${n} run.go:74] "command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap!"`,
  (n) =>
    `type=AVC msg=audit(1767350086.100:${n}): avc:  denied  { write } for  pid=${n} comm="postgres" name="${n}" dev="vda4" ino=${n} scontext=system_u:system_r:container_t:s0:c1,c2 tcontext=system_u:object_r:var_t:s0 tclass=dir permissive=0`,
];
const makeHealthyLine = (n) => ROUTINE_LINES[n % ROUTINE_LINES.length](n);
const makeFailingLine = (n) => (n % 25 === 0 ? FAILURE_LINES[n % FAILURE_LINES.length](n) : makeHealthyLine(n));
// This text starts many log patterns and completes none. It is repeated to make one very long line.
const PARTIAL_MATCHES =
  'failed to pull image x509: certificate dial tcp 192.0.2.1: Error response from daemon: inotify avc: deny { write } cannot create directory is forbidden: current time ';

function writeLog(file, megabytes, makeLine) {
  writeFileSync(file, '');
  for (let size = 0, n = 0; size < megabytes * 1e6; ) {
    const text = `${Array.from({ length: 500 }, () => makeLine(n++)).join('\n')}\n`;
    appendFileSync(file, text);
    size += text.length;
  }
}

function printLimit(name, times) {
  const isMissed = times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)] > LIMIT_MS;
  if (isMissed) process.exitCode = 1;
  console.log(`${name.padEnd(56)}target ${LIMIT_MS} ms: ${isMissed ? 'MISSED' : 'met'}`);
}

export async function measureDoctor(work, bin) {
  writeLog(join(work, 'small.log'), 10, makeHealthyLine);
  writeLog(join(work, 'healthy.log'), 100, makeHealthyLine);
  writeLog(join(work, 'failing.log'), 100, makeFailingLine);
  writeFileSync(join(work, 'line.log'), PARTIAL_MATCHES.repeat(10e6 / PARTIAL_MATCHES.length));

  const reader = `require('readline').createInterface({ input: require('fs').createReadStream('healthy.log') }).on('line', () => {})`;
  const readline = [process.execPath, '-e', reader];
  const buildCommand = (file) => [process.execPath, bin, 'doctor', file];
  // doctor exits with 1 when it finds a cause, so grep's exit code is used instead.
  const onFailingLog = ['sh', '-c', '"$@" | grep -q "swap-on"', 'sh', ...buildCommand('failing.log')];
  const timesByCase = { 'doctor, 100 MB': [], 'doctor, 100 MB of a failing node': [], 'doctor, one line of 10 MB': [] };
  const defineCase = (name, base, command, target) => ({
    name,
    base,
    target,
    async run() {
      const elapsed = await timeUntilExit(work, command);
      timesByCase[name]?.push(elapsed);
      return elapsed;
    },
  });
  await compare(3, [
    defineCase('doctor, 10 MB', undefined, buildCommand('small.log')),
    defineCase('doctor, 100 MB', 'doctor, 10 MB', buildCommand('healthy.log'), 11),
    defineCase('doctor, one line of 10 MB', 'doctor, 10 MB', buildCommand('line.log')),
    defineCase('readline, 100 MB', undefined, readline),
    defineCase('doctor, 100 MB of a failing node', 'readline, 100 MB', onFailingLog),
  ]);
  for (const [name, times] of Object.entries(timesByCase)) printLimit(name, times);
  printMemory('readline, 100 MB', await measurePeakMegabytes(work, readline));
  printMemory('doctor, 100 MB', await measurePeakMegabytes(work, buildCommand('healthy.log')), 150);
  printMemory('doctor, one line of 10 MB', await measurePeakMegabytes(work, buildCommand('line.log')), 150);
}

// Preloaded into the CLI to kill it at its Nth change to a file. A write is interrupted halfway.
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);
for (const name of process.env.KILL_IN.split(',')) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (--left > 0) return real(path, ...rest);
    if (name === 'writeFileSync') real(path, rest[0].slice(0, rest[0].length / 2), rest[1]);
    process.kill(process.pid, 'SIGKILL');
  };
}

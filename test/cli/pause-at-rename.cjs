// Preloaded into the CLI to pause it halfway through its write. It prints "paused", and resumes when stdin is closed.
const fs = require('node:fs');

const rename = fs.renameSync;
let count = 0;
fs.renameSync = (...args) => {
  if (++count === 2) {
    fs.writeSync(2, 'paused\n');
    fs.readFileSync(0);
  }
  return rename(...args);
};

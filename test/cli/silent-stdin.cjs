// A standard input that never ends, and that gives Node nothing to wait for.
const { PassThrough } = require('node:stream');

Object.defineProperty(process, 'stdin', { value: new PassThrough() });

#!/usr/bin/env node
import { existsSync } from 'node:fs';

const bundle = new URL('../dist/main.js', import.meta.url);

// A fresh clone, or an install with --ignore-scripts, has not been built yet. A failed build sets the exit code.
if (!existsSync(bundle)) await import('../scripts/ready.js');
if (!process.exitCode) await (await import(bundle)).main(process.argv.slice(2));

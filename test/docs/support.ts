import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineProgram } from '../../src/cli/program.ts';
import { createTerminal } from '../../src/ui/terminal.ts';
import { read } from '../support/folders.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const PAGES = [
  'README.md',
  'ARCHITECTURE.md',
  ...readdirSync(`${ROOT}/docs`).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

export function listCodeBlocks(page: string) {
  return [...read(ROOT, page).matchAll(FENCED)].map(([, language, text]) => ({ language, text }));
}

export function readProse(page: string) {
  return read(ROOT, page).replace(FENCED, '');
}

export class CommandParsed extends Error {}

/** Defines the CLI's commands. Instead of running a command, it throws `CommandParsed` with the command's name. */
export function createParseOnlyProgram() {
  const program = defineProgram(createTerminal(process.stderr, AbortSignal.abort()), () => {});
  return program.hook('preAction', (_, command) => {
    throw new CommandParsed(command.name());
  });
}

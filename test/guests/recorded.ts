import { readFileSync } from 'node:fs';

/** Whole lines that a guest of the lab has logged. */
export const recorded = (name: string) => readFileSync(new URL(`recorded/${name}`, import.meta.url), 'utf8');

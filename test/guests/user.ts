import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import type { Finding } from '../../src/model/finding.ts';
import { BIN } from '../support/cli.ts';
import type { Guest } from './guest.ts';

export const NODE = { name: 'node1', role: 'control-plane', host: 'admin@node1' };

/** Lists the ids of the steps that `apply --json` did not skip. */
export const listRanSteps = ({ steps }) => steps.filter(({ state }) => state !== 'skipped').map(({ id }) => id);

/** Creates a user at the workstation, with their own folder. KUBEUSHER_LAB_SHOW=1 prints their output as it comes. */
export function createGuestUser(guest: Guest, spec?: object) {
  const folder = mkdtempSync(join(guest.dir, 'cluster-'));
  if (spec !== undefined) writeFileSync(join(folder, 'kubeusher.yaml'), stringify(spec));
  const expectSuccess = async (command: string[], input?: string) => {
    const { exitCode, stdout, all } = await guest.runOnWorkstation(command, { cwd: folder, input });
    expect(exitCode, all).toBe(0);
    return stdout;
  };
  return {
    folder,
    kubectl: (args: string[], input?: string) => expectSuccess(['kubectl', ...args], input),
    /** Runs the built program with `--json`, and expects that exit code. */
    async kubeusher(exitCode: number, args: string[], input?: string) {
      const isShown = Boolean(process.env.KUBEUSHER_LAB_SHOW);
      const result = await guest.runOnWorkstation([process.execPath, BIN, ...args, '--json'], {
        cwd: folder,
        input,
        isShown,
      });
      expect(result.exitCode, result.all).toBe(exitCode);
      const json = JSON.parse(result.stdout);
      const findings: Finding[] = json.findings ?? [];
      return { json, findings, ids: findings.map(({ id }) => id) };
    },
  };
}

export type User = ReturnType<typeof createGuestUser>;

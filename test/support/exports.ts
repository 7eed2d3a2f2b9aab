import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { type ExportOptions, exportNode } from '../../src/operations/export.ts';
import { generate } from '../../src/operations/generate.ts';
import { makeTempDir, writeFiles } from './folders.ts';

export const TOKEN = 'MARKED-server-token-0123456789';
export const SETUP_SCRIPT = '/var/lib/kubeusher/setup/setup.sh';

/** Lists three control planes and a worker, or as many of each as asked for, with addresses and an assumed OS. */
export function listNodes(os = 'rocky-9', controlPlanes = 3, workers = 1) {
  const roles = [...Array(controlPlanes).fill('control-plane'), ...Array(workers).fill('worker')];
  return roles.map((role, index) => ({
    name: role === 'worker' ? `w${index - controlPlanes + 1}` : `cp${index + 1}`,
    role,
    address: `192.0.2.${11 + index}`,
    os,
  }));
}

/** Reads the file entries of cloud-init or Ignition, as the machine would write them. */
export function unpackFiles(text: string): Record<string, { text: string; mode: number }> {
  const decode = (base64: string, isCompressed: boolean) =>
    String(isCompressed ? gunzipSync(Buffer.from(base64, 'base64')) : Buffer.from(base64, 'base64'));
  const config = parse(text, { version: '1.1' });
  const entries = text.startsWith('#cloud-config')
    ? config.write_files.map(({ path, permissions, encoding, content }) => [
        path,
        { mode: Number.parseInt(permissions, 8), text: encoding ? decode(content, encoding === 'gz+b64') : content },
      ])
    : config.storage.files.map(({ path, mode, contents }) => [
        path,
        { mode, text: decode(contents.source.split(',')[1], contents.compression === 'gzip') },
      ]);
  return Object.fromEntries(entries);
}

/** Generates a folder in a new directory, which also has these files and one with `TOKEN`. */
export async function generateForExport(spec: object | string, files: Record<string, string | Uint8Array> = {}) {
  const root = makeTempDir({ token: `${TOKEN}\n` });
  const folder = join(root, 'cluster');
  writeFiles(folder, { ...files, 'kubeusher.yaml': typeof spec === 'string' ? spec : stringify(spec) });
  const regenerate = async () => {
    const { findings } = await generate({ file: folder }, { emit() {}, signal: new AbortController().signal });
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  };
  await regenerate();
  const attempt = (node: string | undefined, options: ExportOptions = {}) =>
    exportNode(node, { file: folder, format: 'cloud-init', ...options });
  return {
    root,
    folder,
    tokenFile: join(root, 'token'),
    regenerate,
    attempt,
    async export(node: string | undefined, options: ExportOptions = {}) {
      const { exported, findings } = await attempt(node, options);
      expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      const text = exported?.text ?? '';
      const files = options.format === 'script' ? {} : unpackFiles(text);
      const script = files[SETUP_SCRIPT]?.text ?? text;
      return {
        text,
        files,
        script,
        /** Everything in the export, decoded. */
        all: [text, ...Object.values(files).map((file) => file.text)].join('\n'),
        titles: [...script.matchAll(/^begin_step \S+ \S+ '?(.*?)'?$/gm)].map(([, title]) => title),
        yaml: (path: string) => parse(files[path]?.text ?? ''),
        ids: findings.map(({ id }) => id),
      };
    },
  };
}

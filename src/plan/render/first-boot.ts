import { gzipSync } from 'node:zlib';
import { Document, Scalar } from 'yaml';
import scriptTemplate from '../../../templates/export-script.sh?raw';
import { fillTemplate } from '../../manifests/draft/template.ts';
import { quoteShellWord } from '../../model/command.ts';
import type { ExportFormat } from '../../model/export-format.ts';
import { type NodeFile, type NodeSetup, SETUP_DIR, SETUP_UNIT } from '../export/node-setup.ts';
import { formatHereDocument, isPlainText } from '../export/shell-words.ts';

const toBase64 = (content: NodeFile['content']): string => Buffer.from(content).toString('base64');
const compress = ({ content }: NodeFile): string => toBase64(gzipSync(content, { level: 9 }));
const withStyle = (text: string, type: Scalar.Type): Scalar => Object.assign(new Scalar(text), { type });

function formatScript({ description, identity, configs, resume, script }: NodeSetup): string {
  const files = [...configs, resume, script].map((file) =>
    formatHereDocument(`put ${file.mode.toString(8)} ${quoteShellWord(file.path)}`, file),
  );
  return fillTemplate(scriptTemplate, { description, identity, home: SETUP_DIR, files: files.join('\n\n') });
}

/** Only the script is compressed, so that the configs can be read and compared. */
function formatCloudInit({ description, configs, resume, script }: NodeSetup): string {
  const toEntry = ({ path, mode }: NodeFile, content: object): object => ({
    path,
    permissions: withStyle(`0${mode.toString(8)}`, Scalar.QUOTE_SINGLE),
    ...content,
  });
  const entries = [...configs, resume].map((file) =>
    toEntry(
      file,
      isPlainText(file.content)
        ? { content: withStyle(file.content, Scalar.BLOCK_LITERAL) }
        : { encoding: 'b64', content: toBase64(file.content) },
    ),
  );
  const config = {
    write_files: [...entries, toEntry(script, { encoding: 'gz+b64', content: compress(script) })],
    runcmd: [`sh ${script.path}`],
  };
  // cloud-init reads YAML 1.1, which takes more words for booleans and numbers.
  const text = new Document(config, { version: '1.1' }).toString({ lineWidth: 0, directives: false });
  return `#cloud-config\n# Sets up ${description}. Made by kubeusher export.\n${text}`;
}

function formatIgnition({ configs, resume, script }: NodeSetup): string {
  const toEntry = ({ path, mode }: NodeFile, base64: string, compression?: string): object => ({
    path,
    mode,
    overwrite: true,
    contents: { compression, source: `data:;base64,${base64}` },
  });
  const config = {
    ignition: { version: '3.3.0' },
    storage: {
      files: [
        ...configs.map((file) => toEntry(file, toBase64(file.content))),
        toEntry(script, compress(script), 'gzip'),
      ],
    },
    systemd: { units: [{ name: SETUP_UNIT, enabled: true, contents: resume.content }] },
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

export const FIRST_BOOT_FORMATS: Readonly<Record<ExportFormat, (setup: NodeSetup) => string>> = {
  script: formatScript,
  'cloud-init': formatCloudInit,
  ignition: formatIgnition,
};

import { basename, dirname, isAbsolute, join } from 'node:path';
import { type ImportSource, readRequiredFile } from '../common/job.ts';
import { markUnknown } from '../common/unknown-values.ts';
import { TERRAFORM_FILE, VARIABLES_FILE } from '../detect-format.ts';
import { Evaluator } from './hcl/evaluate.ts';
import { parseHcl, parseTemplate } from './hcl/parse.ts';
import { parseJsonHcl } from './hcl/parse-json.ts';
import type { Attribute, Block, Body } from './hcl/syntax.ts';
import { EvaluationError, findAnyUnknown, findWhollyUnknown, toMap, toText, type Value } from './hcl/values.ts';

const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;

/** An override file replaces the attributes that it has, and all nested blocks of each type that it has. */
function applyOverride(blocks: Block[], override: Block): void {
  const getType = ({ type, labels }: Block): string | undefined => (type === 'dynamic' ? labels[0] : type);
  const base = blocks.find(({ type, labels }) => type === override.type && labels.join() === override.labels.join());
  if (base === undefined || base.type === 'locals') {
    blocks.push(override);
    return;
  }
  base.attributes = new Map([...base.attributes, ...override.attributes]);
  const replaced = override.blocks.map(getType);
  base.blocks = [...base.blocks.filter((block) => !replaced.includes(getType(block))), ...override.blocks];
}

/** The files of a Terraform configuration. Folders and paths are relative to the root module, as in Terraform. */
export class TerraformFiles {
  readonly evaluator = new Evaluator((name, args) => this.callFunction(name, args));
  /** The path of each file that an expression has read, by the file's text. */
  readonly paths = new Map<string, string>();
  private readonly modules = new Map<string, Block[]>();

  constructor(private readonly source: ImportSource) {}

  /** Returns the path that the user would give for a file of the configuration. */
  locate(path: string): string {
    return join(dirname(this.source.file), path);
  }

  readModule(folder: string): Block[] {
    const cached = this.modules.get(folder);
    if (cached !== undefined) return cached;
    // Text from stdin, or from a file of another name, is a configuration by itself.
    const own = basename(this.source.file);
    const isAlone = folder === '.' && !TERRAFORM_FILE.test(own) && !VARIABLES_FILE.test(own);
    const names = isAlone ? [] : this.list(folder).filter((name) => TERRAFORM_FILE.test(name) && !/^[.#]/.test(name));
    const all = [...new Set([...(folder === '.' && !VARIABLES_FILE.test(own) ? [own] : []), ...names])];
    const readBlocks = (name: string): Block[] => this.parse(join(folder, name), false).blocks;
    const blocks = all.filter((name) => !OVERRIDE_FILE.test(name)).flatMap(readBlocks);
    for (const override of all.filter((name) => OVERRIDE_FILE.test(name)).flatMap(readBlocks))
      applyOverride(blocks, override);
    this.modules.set(folder, blocks);
    return blocks;
  }

  /** Reads the variable files that Terraform loads by itself, then one that the user has named. The last wins. */
  readVariableValues(): Map<string, Attribute> {
    const names = this.list('.');
    const ordered = [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars(\.json)?$/].flatMap((pattern) =>
      names.filter((name) => pattern.test(name)),
    );
    const named = [basename(this.source.file)].filter((name) => VARIABLES_FILE.test(name));
    return new Map([...ordered, ...named].flatMap((name) => [...this.parse(name, true).attributes]));
  }

  private list(folder: string): string[] {
    return this.source.list?.(this.locate(folder)) ?? [];
  }

  private parse(path: string, isVariables: boolean): Body {
    const isSource = path === basename(this.source.file);
    const file = isSource ? this.source.file : this.locate(path);
    const text = isSource ? this.source.text : readRequiredFile(this.source, file);
    return text.trimStart().startsWith('{') ? parseJsonHcl(file, text, isVariables) : parseHcl(file, text);
  }

  private callFunction(name: string, [pathValue = null, variables = null]: Value[]): Value | undefined {
    if (!/^(file|filebase64|templatefile)$/.test(name)) return undefined;
    const unknown = findAnyUnknown(pathValue) ?? findWhollyUnknown(variables);
    if (unknown !== undefined) return unknown;
    const path = toText(pathValue);
    if (!/^[^\p{Cc}]{1,300}$/u.test(path)) throw new EvaluationError();
    // A file outside the configuration, such as an ssh key, belongs to the machine that runs Terraform.
    const text = isAbsolute(path) || path.startsWith('~') ? null : this.source.read(this.locate(path));
    if (text === null) return markUnknown(`${name}(${path})`);
    if (name === 'filebase64') return Buffer.from(text).toString('base64');
    if (name === 'file') {
      this.paths.set(text, path);
      return text;
    }
    const template = parseTemplate(this.locate(path), text);
    if (template === undefined) throw new EvaluationError();
    const names = toMap(variables);
    return this.evaluator.evaluate(template, (key) => {
      if (!Object.hasOwn(names, key)) throw new EvaluationError();
      return names[key] ?? null;
    });
  }
}

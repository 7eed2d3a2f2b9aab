import { execa } from 'execa';
import { expect, test } from 'vitest';
import { TerraformFiles } from '../../src/importers/terraform/files.ts';
import { TerraformModule } from '../../src/importers/terraform/module.ts';
import { openSource } from '../../src/operations/import/source.ts';
import { useComponent } from '../lab/component.ts';
import { getLabBinary } from '../lab/programs.ts';
import { makeTempDir } from '../support/folders.ts';
import { EXPRESSIONS, HCL_FILES } from './hcl-samples.ts';

const tofu = useComponent('OpenTofu', () => ({ path: getLabBinary('opentofu', 'tofu') }));

test('import computes expressions as OpenTofu does', async () => {
  const locals = EXPRESSIONS.map((expression, index) => `e${index} = ${expression}`).join('\n');
  const cwd = makeTempDir({ ...HCL_FILES, 'main.tf': `locals {\n${locals}\n}\n` });
  const input = `base64encode(jsonencode([${EXPRESSIONS.map((_, index) => `local.e${index}`)}]))`;
  const { stdout } = await execa(tofu().path, ['console'], { cwd, input });
  const expected = JSON.parse(Buffer.from(JSON.parse(stdout), 'base64').toString());

  const local = new TerraformModule(new TerraformFiles(openSource(cwd)), '.', () => undefined).scope('local');
  const computed = EXPRESSIONS.map((expression, index) => [
    expression,
    JSON.parse(JSON.stringify(local.get(`e${index}`))),
  ]);
  expect(computed).toEqual(EXPRESSIONS.map((expression, index) => [expression, expected[index]]));
});

import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { read, scratch } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';
import { blocksOf, ROOT } from './support.ts';

useComponent('tmux', requireTmux);

test("the wizard can be recorded, and the README's screen is its first. If not: npm run record", async () => {
  const folder = scratch({ 'README.md': '```text\nold\n```\n', 'docs/wizard.svg': '' });
  await execa(process.execPath, ['scripts/record.js', folder], { cwd: ROOT });
  expect(read(folder, 'docs/wizard.svg')).toMatch(/@keyframes[\s\S]*k3s-single[\s\S]*Wrote \d+ files in edge/);
  const shown = blocksOf('README.md').find(({ language }) => language === 'text');
  // In time, the real one also says that its catalog is old.
  expect(read(folder, 'README.md').split('\n')).toEqual(
    expect.arrayContaining(shown?.text.split('\n') ?? ['a screen']),
  );
});

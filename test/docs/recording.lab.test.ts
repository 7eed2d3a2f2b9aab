import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { read, scratch } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';
import { blocksOf, ROOT } from './support.ts';

useComponent('tmux', requireTmux);

test('the wizard can be recorded, and the README shows its first screen. If not, run npm run record', async () => {
  const folder = scratch({ 'README.md': '```text\nold\n```\n', 'docs/wizard.svg': '' });
  await execa(process.execPath, ['scripts/record.js', folder], { cwd: ROOT });
  expect(read(folder, 'docs/wizard.svg')).toMatch(/@keyframes[\s\S]*k3s-single[\s\S]*Wrote \d+ files in edge/);
  const shown = blocksOf('README.md').find(({ language }) => language === 'text');
  // Extra lines are allowed, because the real screen eventually warns that its catalog is old.
  expect(read(folder, 'README.md').split('\n')).toEqual(
    expect.arrayContaining(shown?.text.split('\n') ?? ['a screen']),
  );
});

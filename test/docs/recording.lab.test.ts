import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';
import { listCodeBlocks, ROOT } from './support.ts';

useComponent('tmux', requireTmux);

test('the wizard can be recorded, and the README shows its first screen. If not, run npm run record', async () => {
  const folder = makeTempDir({ 'README.md': '```text\nold\n```\n', 'docs/wizard.svg': '' });
  await execa(process.execPath, ['scripts/record.js', folder], { cwd: ROOT });
  expect(read(folder, 'docs/wizard.svg')).toMatch(/@keyframes[\s\S]*k3s-single[\s\S]*Wrote \d+ files in edge/);
  const shown = listCodeBlocks('README.md').find(({ language }) => language === 'text');
  // Extra lines are allowed, because the real screen eventually warns that its catalog is old.
  expect(read(folder, 'README.md').split('\n')).toEqual(
    expect.arrayContaining(shown?.text.split('\n') ?? ['a screen']),
  );
});

import { COMPONENTS, type Component } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { commandArguments } from './arguments.ts';
import { tagOf } from './edits.ts';
import { upgradeFlags } from './flags.ts';
import type { Scope } from './scope.ts';

/** By its program, which may follow a wrapper such as `hyperkube`; without a command, by its image. */
function componentOf(container: Cursor): Component | undefined {
  const words = container.at('command').items();
  const names =
    words.length > 0
      ? words.map(({ text }) => text)
      : [container.at('image').text?.replace(/(?::[^/]*)?(?:@.*)?$/, '')];
  const programs = names
    .filter((name) => !name?.startsWith('-'))
    .slice(0, 2)
    .map((name) => name?.split('/').at(-1));
  return COMPONENTS.find((component) => programs.includes(component));
}

export function upgradeStaticPod(scope: Scope, root: Cursor): void {
  for (const container of root.at('spec', 'containers').items()) {
    const component = componentOf(container);
    if (component === undefined) continue;
    const image = container.at('image');
    scope.checkPinnedVersion(image, tagOf(image.text));
    upgradeFlags(scope, component, [container.at('command'), container.at('args')].flatMap(commandArguments));
  }
}

import { COMPONENTS, type Component } from '../../../catalog/flags.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { listCommandArguments } from './arguments.ts';
import type { ConfigContext } from './config-context.ts';
import { parseImageTag } from './edits.ts';
import { upgradeFlags } from './flags.ts';

/** Detects the component by its binary, which may follow a wrapper such as `hyperkube`, or else by its image. */
function detectComponent(container: Cursor): Component | undefined {
  const words = container.at('command').items();
  const names =
    words.length > 0
      ? words.map(({ text }) => text)
      : [container.at('image').text?.replace(/(?::[^/]*)?(?:@.*)?$/, '')];
  const binaries = names
    .filter((name) => !name?.startsWith('-'))
    .slice(0, 2)
    .map((name) => name?.split('/').at(-1));
  return COMPONENTS.find((component) => binaries.includes(component));
}

export function upgradeStaticPod(context: ConfigContext, root: Cursor): void {
  for (const container of root.at('spec', 'containers').items()) {
    const component = detectComponent(container);
    if (component === undefined) continue;
    const image = container.at('image');
    context.checkPinnedVersion(image, parseImageTag(image.text));
    upgradeFlags(context, component, [container.at('command'), container.at('args')].flatMap(listCommandArguments));
  }
}

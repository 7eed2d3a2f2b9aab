import type { Pitfall, Prediction } from '../pitfall.ts';

export const mountUnusable: Pitfall = {
  id: 'mount-unusable',
  title: 'A path under `mounts` is not a folder, or the distribution is not kind',
  predict({ mounts }, distro): Prediction[] {
    const refusal = { kind: 'impossible', hasNoAlternative: true } as const;
    if (mounts.length > 0 && distro.provider !== 'containers') {
      const message = 'mounts is only for kind, whose nodes are containers on this machine.';
      return [{ ...refusal, message, fix: 'Remove mounts. For volumes, add a storage add-on.', at: ['mounts'] }];
    }
    return mounts.flatMap(({ path, isFile }, index) =>
      isFile
        ? {
            ...refusal,
            message: `${path} is not a folder.`,
            fix: 'Mount the folder that it is in.',
            at: ['mounts', index, 'path'],
          }
        : [],
    );
  },
};

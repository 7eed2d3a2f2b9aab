import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { makeTempDir } from '../support/folders.ts';
import { useComponent } from './component.ts';
import { getLabBinary } from './programs.ts';

// kind validates its config before it asks for an image. This docker claims to have every image, because kind retries a
// pull for seconds, and then fails the next call. It sends no signal, because once kind has exited its parent is an
// unrelated process.
const DOCKER = `#!/bin/sh
case $1 in
  -v) echo 'Docker version 27.0.0' ;;
  info) echo '{}' ;;
  ps | inspect) ;;
  *) exit 1 ;;
esac
`;

/** Returns a function that runs the real kind on a folder's kind.yaml, and returns its stderr. */
export function useKind() {
  const kind = useComponent('kind', () => ({ path: getLabBinary('tools', 'kind') }));
  return async (folder: string) => {
    const bin = makeTempDir({ docker: DOCKER });
    chmodSync(join(bin, 'docker'), 0o755);
    const options = { cwd: folder, env: { PATH: bin, HOME: folder }, extendEnv: false, reject: false };
    return (await execa(kind().path, ['create', 'cluster', '--config', 'kind.yaml'], options)).stderr;
  };
}

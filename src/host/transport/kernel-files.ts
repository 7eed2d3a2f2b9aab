import { gunzipSync } from 'node:zlib';
import { ABSENT, type Answer, file, found, type KernelFileProbe, NETWORK_DEVICES, RELEASE } from '../probe.ts';
import { answerFromDisk, type Locate, readBytes } from './local-files.ts';
import { MAX_OUTPUT } from './output-buffer.ts';

export function kernelFileFromDisk({ paths }: KernelFileProbe, release: string | undefined, locate?: Locate): Answer {
  for (const pattern of paths) {
    if (release === undefined && pattern.includes(RELEASE)) continue;
    const path = pattern.replace(RELEASE, () => release ?? '');
    try {
      const bytes = readBytes(locate?.(path) ?? path);
      return found((path.endsWith('.gz') ? gunzipSync(bytes, { maxOutputLength: MAX_OUTPUT }) : bytes).toString());
    } catch {
      // The file is missing, unreadable or damaged, so try the next path.
    }
  }
  return ABSENT;
}

export function macsFromDisk(locate?: Locate): Answer {
  const devices = answerFromDisk({ kind: 'folder', path: NETWORK_DEVICES }, locate);
  if (devices.state !== 'found') return devices;
  const lines = devices.text.split('\n').flatMap((device) => {
    const mac = answerFromDisk(file(`${NETWORK_DEVICES}/${device}/address`), locate);
    return mac.state === 'found' ? `${device} ${mac.text.trim()}` : [];
  });
  return found(lines.join('\n'));
}

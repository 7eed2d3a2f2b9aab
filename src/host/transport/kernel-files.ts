import { gunzipSync } from 'node:zlib';
import {
  ABSENT,
  file,
  found,
  KERNEL_RELEASE,
  type KernelFileProbe,
  NETWORK_DEVICES,
  type ProbeAnswer,
} from '../probe.ts';
import { type PathResolver, probeDisk, readBytes } from './local-files.ts';
import { MAX_OUTPUT } from './output-buffer.ts';

export function readKernelFile(
  { paths }: KernelFileProbe,
  release: string | undefined,
  locate?: PathResolver,
): ProbeAnswer {
  for (const pattern of paths) {
    if (release === undefined && pattern.includes(KERNEL_RELEASE)) continue;
    const path = pattern.replace(KERNEL_RELEASE, () => release ?? '');
    try {
      const bytes = readBytes(locate?.(path) ?? path);
      return found((path.endsWith('.gz') ? gunzipSync(bytes, { maxOutputLength: MAX_OUTPUT }) : bytes).toString());
    } catch {
      // The file is missing, unreadable or damaged, so try the next path.
    }
  }
  return ABSENT;
}

export function readMacAddresses(locate?: PathResolver): ProbeAnswer {
  const devices = probeDisk({ kind: 'folder', path: NETWORK_DEVICES }, locate);
  if (devices.state !== 'found') return devices;
  const lines = devices.text.split('\n').flatMap((device) => {
    const mac = probeDisk(file(`${NETWORK_DEVICES}/${device}/address`), locate);
    return mac.state === 'found' ? `${device} ${mac.text.trim()}` : [];
  });
  return found(lines.join('\n'));
}

import type { Pitfall } from '../pitfall.ts';

export const cpuTooOld: Pitfall = {
  id: 'cpu-too-old',
  title: 'The processor, or the one that a virtual machine is shown, lacks x86-64-v2',
  sources: ['https://github.com/projectcalico/calico/issues/11352'],
  signs: {
    patterns: [
      /CPU does not support x86-64-v[234]/i,
      /can only be run on AMD64 processors with v[234] microarchitecture/,
    ],
    cause: 'The program needs instructions that this processor does not offer.',
    why: "Images built on Enterprise Linux 9, newer Calico's among them, need x86-64-v2. QEMU's default processor and compatibility modes hide it.",
    fix: "Set the virtual machine's CPU type to host, and power it off and on. On old hardware, use another image or CNI. This lists the levels that the node has:\n$ /lib64/ld-linux-x86-64.so.2 --help | grep x86-64-v",
  },
};

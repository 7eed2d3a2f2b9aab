import { advice } from '../pitfalls/helpers/advice.ts';
import type { FixContext } from '../pitfalls/pitfall.ts';
import type { Recognisable } from './recognisable.ts';

function selinuxFix({ captured: { source, target, kind = '', program, path = 'PATH' } }: FixContext): string {
  const isPod = source === 'container_t';
  const isFile = /^(dir|(lnk_)?file)$/.test(kind);
  return advice(
    'On the node, ask why the policy refuses it:',
    `$ sudo ausearch -m avc -ts today${program === undefined ? '' : ` -c ${program}`} | audit2why`,
    isPod &&
      isFile &&
      target !== 'container_file_t' && [
        "If the volume's folder is the pod's own data and no part of the system, label it for containers:",
        "$ sudo semanage fcontext -a -t container_file_t 'FOLDER(/.*)?'",
        '$ sudo restorecon -R FOLDER',
      ],
    isPod &&
      isFile &&
      target === 'container_file_t' &&
      'Pods that share a volume need the same securityContext.seLinuxOptions.level.',
    isPod
      ? "A pod that must use the host's own files, sockets or devices needs securityContext.seLinuxOptions.type: spc_t."
      : [
          isFile && ['If the label is wrong, restore it:', `$ sudo restorecon -Rv ${path}`],
          'If the policy lacks a rule, update container-selinux and the policy of the distribution.',
        ],
  );
}

function apparmorFix({ captured: { profile = 'PROFILE' } }: FixContext): string {
  if (/^(cri-containerd\.apparmor\.d|docker-default|(crio|containers)-default)/.test(profile))
    return "That is the runtime's default profile. Update the runtime, or load a profile that allows this on each node, and name it in the pod's securityContext.appArmorProfile.";
  return advice(
    "On the node, find the profile's file, add a rule that allows this, and load it again:",
    `$ sudo grep -rlF ${profile} /etc/apparmor.d`,
    '$ sudo apparmor_parser -r FILE',
  );
}

/** For the denials that no pitfall explains. They need no patterns: `decode-denial.ts` reads every one. */
export const DENIALS: readonly Recognisable[] = [
  {
    id: 'selinux-denied',
    title: 'SELinux denies something that no pitfall explains',
    sources: ['https://github.com/containers/container-selinux'],
    signs: {
      patterns: [],
      cause: 'SELinux denied a program access to an object.',
      why: "The policy has no rule that lets the program's type do this to the object's type. For a file, most often its label is wrong.",
      fix: selinuxFix,
    },
  },
  {
    id: 'apparmor-denied',
    title: 'AppArmor denies something that no pitfall explains',
    sources: ['https://kubernetes.io/docs/tutorials/security/apparmor/'],
    signs: {
      patterns: [],
      cause: 'AppArmor denied a program an operation.',
      why: 'The profile that confines the program does not allow it.',
      fix: apparmorFix,
    },
  },
];

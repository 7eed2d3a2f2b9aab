import { joinAdvice } from '../pitfalls/helpers/advice.ts';
import type { FixContext } from '../pitfalls/pitfall.ts';
import type { RecognisablePitfall } from './recognisable.ts';

function buildSelinuxFix({ captured: { source, target, kind = '', program, path = 'PATH' } }: FixContext): string {
  const isPod = source === 'container_t';
  const isFile = /^(dir|(lnk_)?file)$/.test(kind);
  return joinAdvice(
    'On the node, find out why the policy denies this access:',
    `$ sudo ausearch -m avc -ts today${program === undefined ? '' : ` -c ${program}`} | audit2why`,
    isPod &&
      isFile &&
      target !== 'container_file_t' && [
        "If the volume's folder holds only the pod's data and no system files, label it for containers:",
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
          "If the policy lacks a rule, update container-selinux and the distribution's SELinux policy package.",
        ],
  );
}

function buildApparmorFix({ captured: { profile = 'PROFILE' } }: FixContext): string {
  if (/^(cri-containerd\.apparmor\.d|docker-default|(crio|containers)-default)/.test(profile))
    return "This is the container runtime's default profile. Update the runtime, or load a profile that allows this access on every node and set it in the pod's securityContext.appArmorProfile.";
  return joinAdvice(
    "On the node, find the profile's file, add a rule that allows this access, and reload the profile:",
    `$ sudo grep -rlF ${profile} /etc/apparmor.d`,
    '$ sudo apparmor_parser -r FILE',
  );
}

/** The findings for denials that no pitfall explains. They have no patterns, because `decodeDenial` parses them. */
export const DENIALS: readonly RecognisablePitfall[] = [
  {
    id: 'selinux-denied',
    title: 'SELinux denies something that no pitfall explains',
    sources: ['https://github.com/containers/container-selinux'],
    logSignature: {
      patterns: [],
      cause: 'SELinux denied a program access to an object.',
      why: "The policy has no rule that allows this access from the program's type to the object's type. For a file, the usual cause is a wrong label.",
      fix: buildSelinuxFix,
    },
  },
  {
    id: 'apparmor-denied',
    title: 'AppArmor denies something that no pitfall explains',
    sources: ['https://kubernetes.io/docs/tutorials/security/apparmor/'],
    logSignature: {
      patterns: [],
      cause: 'AppArmor denied a program an operation.',
      why: 'The profile that confines the program does not allow this operation.',
      fix: buildApparmorFix,
    },
  },
];

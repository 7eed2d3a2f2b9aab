import type { Command } from 'commander';
import { CNIS, INGRESSES, OPTIONAL_ADDONS } from '../addons/addons.ts';
import { DISTRO_IDS, POD_SECURITY_LEVELS } from '../model/spec.ts';
import { PRESETS } from '../spec/presets.ts';

export const JSON_OPTION = ['--json', 'print one JSON object on stdout'] as const;

export const SARIF_OPTION = ['--sarif <file>', 'also write the findings as SARIF'] as const;

export const FILE_OPTION = ['-f, --file <spec>', 'the spec, or its folder (default: ./kubeusher.yaml)'] as const;

export function addSpecOptions(command: Command): Command {
  return command
    .option(...FILE_OPTION)
    .option('--preset <preset>', PRESETS.map(({ id }) => id).join(', '))
    .option('--name <name>', "the cluster's name (default: the distribution's)")
    .option('--distro <distro>', DISTRO_IDS.join(', '))
    .option(
      '--kubernetes <version>',
      'a minor version such as 1.36, or an exact release (default: the newest that the hosts support)',
    )
    .option('--cni <cni>', CNIS.join(', '))
    .option('--pod-security <level>', POD_SECURITY_LEVELS.join(', '))
    .option('--ingress <ingress>', INGRESSES.join(', '))
    .option('--addon <names...>', OPTIONAL_ADDONS.map(({ name }) => name).join(', '))
    .option('--vip <address>', 'a free address for the API, which kube-vip keeps on a control plane')
    .option('--workers <count>', 'the number of workers; except on kind, they have no host yet')
    .option('--facts <file>', 'assume these facts, from detect --json, for nodes that have none')
    .option('--os <os>', 'assume a typical host, such as rocky-9 or fedora-coreos')
    .option('-o, --output <dir>', "the folder to write (default: the spec's, or ./<name>)")
    .option('--force', 'write despite errors, keeping your edits; still exits 1');
}

export function addOriginOptions(command: Command): Command {
  return command
    .option('--distro <distro>', 'show the fixes for this distribution')
    .option('--os <os>', 'show the fixes for this OS, such as rocky-9 or debian');
}

import { type Check, type Fault, faultsAt, faultsIn, isInUserNamespace, type Pod, violation } from './check.ts';
import { Field } from './field.ts';
import { containerNames, named, namedUse, plural, quoted, setters, sortedSet, valuesOf } from './wording.ts';

export const APPARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';
export const SECCOMP_POD_ANNOTATION = 'seccomp.security.alpha.kubernetes.io/pod';
const SECCOMP_ANNOTATION = 'container.seccomp.security.alpha.kubernetes.io/';

const CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];

const ipv4 = (since: number, ...names: string[]): [string, number][] =>
  names.map((name) => [`net.ipv4.${name}`, since]);

/** The first policy version that allows each sysctl. */
const SYSCTLS_SINCE: ReadonlyMap<string, number> = new Map([
  ['kernel.shm_rmid_forced', 0],
  ...ipv4(0, 'ip_local_port_range', 'tcp_syncookies', 'ping_group_range', 'ip_unprivileged_port_start'),
  ...ipv4(27, 'ip_local_reserved_ports'),
  ...ipv4(29, 'tcp_keepalive_time', 'tcp_keepalive_intvl', 'tcp_keepalive_probes', 'tcp_fin_timeout'),
  ...ipv4(32, 'tcp_rmem', 'tcp_wmem'),
  ...ipv4(37, 'tcp_slow_start_after_idle', 'tcp_notsent_lowat'),
]);

const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

const isTrue = ({ value }: Field): boolean => value === true;
const formatAssignment = ({ path, text }: Field): string => `${path.at(-1)}=${JSON.stringify(text)}`;

function findUnconfinedType(profile: Field): Field[] {
  const type = profile.at('type');
  return profile.isSet && !['RuntimeDefault', 'Localhost'].includes(type.text) ? [type] : [];
}

/** The API server copies a container's annotation into its field, unless the pod's field has the same value. */
function findAppArmorViolations({ annotations, own: podLevel, holders: podAndContainers }: Pod): Fault[] {
  const copies = podLevel.context.at('appArmorProfile', 'type').text !== 'Unconfined';
  return faultsIn(podAndContainers, ({ name, context }) => {
    const profile = context.at('appArmorProfile');
    const annotation = annotations.at(APPARMOR_ANNOTATION + name);
    const isCopied = copies && name !== undefined && !profile.isSet && annotation.text === 'unconfined';
    return isCopied ? [new Field('Unconfined', annotation.path)] : findUnconfinedType(profile);
  });
}

export const appArmor: Check = (pod) => {
  const offending = findAppArmorViolations(pod);
  const annotations = pod.annotations
    .keys()
    .filter((key) => key.startsWith(APPARMOR_ANNOTATION))
    .map((key) => pod.annotations.at(key))
    .filter(({ text }) => !/^($|runtime\/default$|localhost\/)/.test(text));
  const values = [...valuesOf(offending), ...annotations.map(formatAssignment).sort()];
  return violation([...offending, ...annotations], plural('forbidden AppArmor profile', values), () => {
    const subjects = [setters(offending), annotations.length > 0 && plural('annotation', annotations)].filter(Boolean);
    return `${subjects.join(' and ')} must not set AppArmor profile type to ${quoted(values)}`;
  });
};

export function addedBeyond({ containers }: Pod, allowed: readonly string[]): Fault[] {
  return faultsIn(containers, ({ context }) =>
    context
      .at('capabilities', 'add')
      .items()
      .filter(({ text }) => !allowed.includes(text)),
  );
}

export function mustNotAdd(offending: readonly Fault[]): string {
  return `${setters(offending)} must not include ${quoted(valuesOf(offending))} in securityContext.capabilities.add`;
}

export const defaultCapabilities: Check = (pod) => {
  const offending = addedBeyond(pod, CAPABILITIES);
  return violation(offending, 'non-default capabilities', () => mustNotAdd(offending));
};

export const hostNamespaces: Check = ({ spec }) => {
  const fields = ['hostNetwork', 'hostPID', 'hostIPC'].map((key) => spec.at(key)).filter(isTrue);
  return violation(fields, 'host namespaces', () => fields.map(({ path }) => `${path.at(-1)}=true`).join(', '));
};

export const hostPaths: Check = ({ spec }) => {
  const volumes = spec
    .at('volumes')
    .items()
    .filter((volume) => volume.at('hostPath').isSet);
  const names = volumes.map((volume) => volume.at('name').text);
  const fields = volumes.map((volume) => volume.at('hostPath'));
  return violation(fields, 'hostPath volumes', () => named('volume', names));
};

export const hostPorts: Check = ({ spec, containers }) => {
  // With `hostNetwork`, the API server makes each container port a host port before admission sees the pod.
  const keys = isTrue(spec.at('hostNetwork')) ? ['hostPort', 'containerPort'] : ['hostPort'];
  const findHostPort = (port: Field): Field | [] =>
    keys.map((key) => port.at(key)).find(({ isSet, value }) => isSet && value !== 0) ?? [];
  const offending = faultsIn(containers, ({ root }) => root.at('ports').items().flatMap(findHostPort));
  return violation(offending, 'hostPort', () => {
    const ports = valuesOf(offending);
    return `${namedUse('container', containerNames(offending))} ${plural('hostPort', ports)} ${ports.join(', ')}`;
  });
};

export const probeHosts: Check = ({ containers }, minor) => {
  if (minor < 34) return undefined;
  const offending = faultsIn(containers, ({ root }) =>
    HANDLERS.map((keys) => root.at(...keys))
      .filter(({ isSet }) => isSet)
      .flatMap((handler) => [handler.at('httpGet', 'host'), handler.at('tcpSocket', 'host')])
      .filter(({ text }) => text !== ''),
  );
  const reason = 'probe or lifecycle host';
  const names = sortedSet(containerNames(offending));
  return violation(offending, reason, () => `${namedUse('container', names)} ${named(reason, valuesOf(offending))}`);
};

export const privileged: Check = ({ containers }) => {
  const offending = faultsAt(containers, ['privileged'], isTrue);
  return violation(offending, 'privileged', () => `${setters(offending)} must not set securityContext.privileged=true`);
};

export const defaultProcMount: Check = ({ containers }) => {
  const offending = faultsAt(containers, ['procMount'], ({ isSet, text }) => isSet && text !== 'Default');
  const describe = (): string =>
    `${setters(offending)} must not set securityContext.procMount to ${quoted(valuesOf(offending))}`;
  return violation(offending, 'procMount', describe);
};

export const procMount: Check = (pod, minor) =>
  isInUserNamespace(pod, minor) ? undefined : defaultProcMount(pod, minor);

export const seLinux: Check = ({ holders: podAndContainers }, minor) => {
  const allowed = ['container_t', 'container_init_t', 'container_kvm_t', minor >= 31 && 'container_engine_t'];
  const offending = faultsIn(podAndContainers, ({ context }) =>
    ['type', 'user', 'role']
      .map((key) => context.at('seLinuxOptions', key))
      .filter(({ text, path }) => text !== '' && !(path.at(-1) === 'type' && allowed.includes(text))),
  );
  return violation(offending, 'seLinuxOptions', () => {
    const listValues = (key: string): string[] => valuesOf(offending.filter(({ field }) => field.path.at(-1) === key));
    const parts = [
      ...(listValues('type').length > 0 ? [named('type', listValues('type'))] : []),
      ...['user', 'role'].filter((key) => listValues(key).length > 0).map((key) => `${key} may not be set`),
    ];
    return `${setters(offending)} set forbidden securityContext.seLinuxOptions: ${parts.join('; ')}`;
  });
};

const checkSeccompAnnotations: Check = ({ annotations, containers }) => {
  const fields = [SECCOMP_POD_ANNOTATION, ...containers.map(({ name }) => SECCOMP_ANNOTATION + name)]
    .map((key) => annotations.at(key))
    .filter(({ value, text }) => value !== undefined && !/^((runtime|docker)\/default$|localhost\/)/.test(text));
  const values = sortedSet(fields.map(formatAssignment));
  return violation(fields, 'seccompProfile', () => `forbidden ${plural('annotation', values)} ${values.join(', ')}`);
};

export const seccomp: Check = (pod, minor) => {
  if (minor < 19) return checkSeccompAnnotations(pod, minor);
  const offending = faultsIn(pod.holders, ({ context }) => findUnconfinedType(context.at('seccompProfile')));
  const describe = (): string =>
    `${setters(offending)} must not set securityContext.seccompProfile.type to ${quoted(valuesOf(offending))}`;
  return violation(offending, 'seccompProfile', describe);
};

export const sysctls: Check = ({ own: podLevel }, minor) => {
  const names = podLevel.context
    .at('sysctls')
    .items()
    .map((sysctl) => sysctl.at('name'))
    .filter(({ text }) => !SYSCTLS_SINCE.has(text) || minor < Number(SYSCTLS_SINCE.get(text)));
  return violation(names, 'forbidden sysctls', () => names.map(({ text }) => text).join(', '));
};

export const hostProcess: Check = ({ holders: podAndContainers }) => {
  const offending = faultsAt(podAndContainers, ['windowsOptions', 'hostProcess'], isTrue);
  const describe = (): string => `${setters(offending)} must not set securityContext.windowsOptions.hostProcess=true`;
  return violation(offending, 'hostProcess', describe);
};

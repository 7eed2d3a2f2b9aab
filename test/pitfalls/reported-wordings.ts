/** These logs are composed from the programs' format strings, with other names and releases than in the public reports. */
const PULL = 'failed to pull and unpack image "quay.io/shop/web:2": failed to resolve reference "quay.io/shop/web:2"';
const HEAD = 'failed to do request: Head "https://quay.io/v2/shop/web/manifests/2"';
const KUBELET_DOWN = "[kubelet-check] It seems like the kubelet isn't running or healthy.";
const NM_CHECK = 'sh[91]: + /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service';

const avc = (access: string, fields: string, source: string, target: string) =>
  `type=AVC msg=audit(1767323045.120:88): avc:  denied  { ${access} } for  pid=4121 ${fields} dev="vda4" ino=17 scontext=system_u:system_r:${source}:s0:c1,c2 tcontext=system_u:object_r:${target}:s0 tclass=dir permissive=0`;
const signal = (profile: string, peer: string) =>
  `audit: type=1400 audit(1767323045.120:88): apparmor="DENIED" operation="signal" class="signal" profile="${profile}" pid=41 comm="runc" requested_mask="receive" denied_mask="receive" signal=term peer="${peer}"`;

export const WORDINGS: Record<string, string[]> = {
  'apparmor-parser-missing': [
    'docker-default profile could not be loaded: running `apparmor_parser --version` failed with output:\nerror: exec: "apparmor_parser": executable file not found in $PATH',
    'fork/exec /sbin/apparmor_parser: no such file or directory',
    '- apparmor: enabled, but apparmor_parser missing (fail)',
    'Error: failed to generate apparmor spec opts: apparmor is not supported',
  ],
  'apparmor-signal-denied': [
    signal('docker-default', 'snap.docker.dockerd'),
    signal('containers-default-0.60.0', 'crun'),
    '[alert] 31#31: kill(44, 3) failed (13: Permission denied)',
    'Error response from daemon: cannot stop container: web: permission denied',
    'signaling init process caused "permission denied"',
  ],
  'br-netfilter-missing': [
    'main.go:268] Failed to check br_netfilter: stat /proc/sys/net/bridge/bridge-nf-call-ip6tables: no such file or directory',
    'sysctl: cannot stat /proc/sys/net/bridge/bridge-nf-call-iptables: No such file or directory',
    '/proc/sys/net/bridge/bridge-nf-call-iptables contents are not set to 1',
    ';; reply from unexpected source: 10.244.1.7#53, expected 10.96.0.10#53',
  ],
  'cgroup-driver-mismatch': [
    'misconfiguration: kubelet cgroup driver: \\"cgroupfs\\" is different from docker cgroup driver: \\"systemd\\"',
    'runc create failed: expected cgroupsPath to be of format "slice:prefix:name" for systemd cgroups, got "/kubepods/besteffort/pod1/2" instead',
    'cri-o configured with systemd cgroup manager, but did not receive slice as parent: /kubepods/burstable/pod1',
    'Error response from daemon: cgroup-parent for systemd cgroup should be a valid slice named as "xxx.slice"',
    'cgroupDriver: systemd\n            SystemdCgroup = false',
    '0::/system.slice/containerd.service/kubepods-besteffort-pod1a_2b.slice:cri-containerd:3c',
  ],
  'cgroup-v1-refused': [
    '"command failed" err="failed to validate kubelet configuration, error: kubelet is configured to not run on a host using cgroup v1."',
    '[ERROR SystemVerification]: cgroups v1 support is deprecated and will be rem',
    'cgroup v1 is deprecated in Kubernetes and will not be supported in a future kind release\n ✓ Ensuring node image (kindest/node:v1.36.1)',
  ],
  'cgroup-v2-old-kubelet': [
    'failed to run Kubelet: mountpoint for cpu not found',
    'system validation failed - Following Cgroup subsystem not mounted: [cpuacct cpuset memory cpu]',
    '"Failed to start ContainerManager" err="failed to get rootfs info: unable to find data in memory cache"',
    'Error response from daemon: cgroups: cgroup mountpoint does not exist: unknown.',
  ],
  'clock-skew': [
    'x509: certificate has expired or is not yet valid: current time 1970-01-01T00:04:10Z is before 2026-03-01T10:00:00Z',
    'Unable to connect to the server: x509: certificate has expired or is not yet valid',
    'rafthttp: the clock difference against peer 8e9e05c52164694d is too high [4.2s > 1s]',
    '"Unable to authenticate the request" err="[invalid bearer token, service account token is not valid yet]"',
  ],
  'cni-binary-missing': [
    'Error validating CNI config list: [failed to find plugin \\"portmap\\" in path [/opt/cni/bin /usr/libexec/cni]]',
    'plugin type="calico" failed (add): failed to find plugin "calico" in path [/usr/lib/cni]',
    'netplugin failed with no error message: fork/exec /opt/cni/bin/bridge: no such file or directory',
  ],
  'containerd-cri-disabled': [
    'validate CRI v1 image API for endpoint "unix:///run/containerd/containerd.sock": rpc error: code = Unimplemented desc = unknown service runtime.v1.ImageService',
    'validate service connection: CRI v1 runtime API is not implemented for endpoint "unix:///run/containerd/containerd.sock"',
    'disabled_plugins = ["cri"]',
  ],
  'coredns-loop': [
    '[FATAL] plugin/loop: Seen "HINFO IN 1.2." more than twice, loop detected',
    '[FATAL] plugin/loop: Forwarding loop detected in "." zone. Exiting.',
    '[FATAL] plugin/loop: Loop (10.244.0.1:4120 -> :53) detected for zone "."',
    '[ERROR] plugin/errors: 2 example.com. A: read udp 127.0.0.1:4120->127.0.0.53:53: i/o timeout',
  ],
  'critical-config-mismatch': [
    'level=fatal msg="starting kubernetes: preparing server: Unable to join cluster due to critical configuration value mismatch"',
    'level=warning msg="critical configuration mismatched: ClusterDNSs.slice[0].slice[13]"',
  ],
  'docker-socket-permission': [
    'permission denied while trying to connect to the docker API at unix:///var/run/docker.sock',
    'Get "http://%2Frun%2Fdocker.sock/v1.47/info": dial unix /run/docker.sock: connect: permission denied',
    "Can't retrieve Docker Info: error during connect: Unable to access the Docker socket (/var/run/docker.sock).",
  ],
  'firewall-blocks-api': [
    'Get "https://10.43.0.1:443/version": dial tcp 10.43.0.1:443: connect: no route to host',
    'Failed to request cluster-info, will try again: dial tcp [2001:db8::1]:6443: connect: no route to host',
    'curl: (7) Failed to connect to 192.0.2.10 port 6443 after 1 ms: No route to host',
    'kernel: [UFW BLOCK] IN=cni0 OUT= SRC=10.42.0.4 DST=192.0.2.10 PROTO=TCP SPT=41200 DPT=6443 WINDOW=64860',
  ],
  'inotify-limits': [
    'failed to create fsnotify watcher: too many open files',
    '"command failed" err="failed complete: too many open files"',
    'Failed to create control group inotify object: Too many open files',
    'inotify_add_watch /sys/fs/cgroup/memory/kubepods: no space left on device',
    'failed to watch file "/var/log/pods/shop_web/web/0.log": no space left on device',
  ],
  'ip-forward-off': [
    '/proc/sys/net/ipv6/conf/default/forwarding contents are not set to 1',
    'WARNING: IPv4 forwarding is disabled. Networking will not work.',
    "+ cat /proc/sys/net/ipv4/ip_forward\n+ '[' 0 '!=' 1 ]\n+ exit 1",
  ],
  'iptables-legacy-on-nft-host': [
    "iptables v1.6.2: can't initialize iptables table `filter': Table does not exist (do you need to insmod?)",
    "iptables-restore v1.8.7 (legacy): iptables-restore: unable to initialize table 'nat'",
    'modprobe: FATAL: Module ip_tables not found in directory /lib/modules/6.18.2',
  ],
  'join-token-invalid': [
    'level=error msg="token is not valid: https://127.0.0.1:6444/apis: 401 Unauthorized"',
    'preparing server: failed to validate server configuration: https://192.0.2.10:9345/v1-rke2/config: 401 Unauthorized',
    'server is not ready: failed to retrieve configuration from server: not authorized',
    'level=fatal msg="invalid token CA hash length"',
    'starting kubernetes: preparing server: bootstrap data already found and encrypted with different token',
    'couldn\'t validate the identity of the API Server: could not find a JWS signature in the cluster-info ConfigMap for token ID "abcdef"',
    'token id "abcdef" is invalid for this cluster or it has expired.',
  ],
  'kind-rootless-delegation': [
    'ERROR: failed to create cluster: running kind with rootless provider requires cgroup v2',
    'ERROR: UserNS: cpu controller needs to be delegated',
    'Failed to create /init.scope control group: Permission denied',
  ],
  'memory-cgroup-missing': [
    'level=fatal msg="failed to find memory cgroup (v2)"',
    'CGROUPS_MEMORY: missing',
    'system validation failed - Following Cgroup subsystem not mounted: [memory]',
    'error setting cgroup config for procHooks process: openat2 /sys/fs/cgroup/kubepods/pod1/2/memory.max: no such file or directory',
  ],
  'nm-cloud-setup': [
    'Process: 91 ExecStartPre=/bin/sh -xc ! /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service (code=exited, status=1/FAILURE)',
    `${NM_CHECK}\nsystemd[1]: k3s-agent.service: Control process exited, code=exited, status=1/FAILURE`,
    `${NM_CHECK}\nsh[91]: + exit 1`,
    '30400:\tfrom 192.0.2.10 lookup 30400',
  ],
  'node-password-rejected': [
    "server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry",
    'Sending HTTP 403 response to 192.0.2.11:4120: unable to verify password for node worker-1: hash does not match',
    "unable to verify hash for node 'worker-1': hash does not match",
  ],
  'non-string-yaml-value': [
    'json: cannot unmarshal number into Go struct field EnvVar.spec.containers.env.value of type string',
    'v1.ConfigMap.Data: ReadString: expects " or n, but found 8, error found in #10 byte of',
    '.metadata.labels.tier: expected string, got &value.valueUnstructured{Value:true}',
    'invalid type for io.k8s.api.core.v1.EnvVar.value: got "boolean", expected "string"',
    'Error from server: cannot convert int64 to string',
  ],
  'pod-cidr-not-assigned': [
    'Error registering network: failed to acquire lease: node "worker-1" pod cidr not assigned',
    'failed to set up pod "web" network: no podCidr for node worker-1',
    'msg="Waiting for k8s node information" error="required IPv4 PodCIDR not available"',
    'Node worker-1 status is now: CIDRNotAvailable',
  ],
  'podsecurity-violation': [
    'Error creating: pods "agent-x" is forbidden: violates PodSecurity \\"baseline:v1.30\\": host namespaces (hostPID=true)',
  ],
  'port-in-use': [
    '[ERROR Port-10259]: Port 10259 is in use',
    'Bind for 0.0.0.0:80 failed: port is already allocated',
    'listen tcp :2380: bind: address already in use',
    'nginx: [emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)',
    'port 80 is already in use. Please check the flag --http-port',
  ],
  'psp-no-usable-policy': [
    'pods "web-" is forbidden: PodSecurityPolicy: no providers available to validate pod request',
    'pods "web-" is forbidden: PodSecurityPolicy: unable to admit pod: []',
    'pods "web-" is forbidden: unable to validate against any pod security policy: []',
  ],
  'registry-ca-untrusted': [
    `${PULL}: ${HEAD}: tls: failed to verify certificate: x509: certificate signed by unknown authority`,
    `${PULL}:\n${HEAD}:\nx509: certificate signed by unknown authority`,
    'Error response from daemon: Get "https://registry-1.docker.io/v2/": x509: certificate signed by unknown authority',
    'pinging container registry quay.io: Get "https://quay.io/v2/": x509: certificate signed by unknown authority',
  ],
  'registry-unreachable': [
    `${PULL}: ${HEAD}: dial tcp 198.51.100.7:443: i/o timeout`,
    `${PULL}: ${HEAD}: dial tcp 198.51.100.7:443: connect: no route to host`,
    `${PULL}: ${HEAD}: dial tcp: lookup quay.io: Try again`,
    'Error response from daemon: Get "https://registry-1.docker.io/v2/": net/http: request canceled while waiting for connection',
    'pinging container registry quay.io: Get "https://quay.io/v2/": dial tcp: lookup quay.io: no such host',
    'curl: (6) Could not resolve host: get.k3s.io',
  ],
  'removed-api-version': [
    'unable to recognize "web.yaml": no matches for kind "Deployment" in version "extensions/v1beta1"',
    'no matches for kind "ClusterRole" in version "rbac.authorization.k8s.io/v1beta1"',
    'UPGRADE FAILED: current release manifest contains removed kubernetes api(s) for this kubernetes version',
    'Failed to watch *v1beta1.Ingress: failed to list *v1beta1.Ingress: the server could not find the requested resource',
    'Error: enable-admission-plugins plugin "PodSecurityPolicy" is unknown',
  ],
  'rke-unsupported-docker': [
    'FATA[0001] Unsupported Docker version found [28.0.1] on host [192.0.2.10], supported versions are [26.1.x 27.0.x]',
  ],
  'selinux-cni-dirs': [
    avc('write', 'comm="cp" name="net.d"', 'svirt_lxc_net_t', 'etc_t'),
    avc('add_name', 'comm="install" name="10-calico.conflist"', 'container_t', 'etc_t'),
    avc('write', 'comm=cp name=bin', 'container_t', 'usr_t'),
    "cp: can't create '/opt/cni/bin/flannel': Permission denied",
    'open /host/etc/cni/net.d/calico-kubeconfig: permission denied',
  ],
  'selinux-local-path': [
    avc('write', 'comm="mkdir" name="local-path-provisioner"', 'container_t', 'usr_t'),
    avc('create', 'comm="mkdir" name="pvc-0a1b2c3d-1111"', 'container_t', 'container_var_lib_t'),
    "mkdir: can't create directory '/data/pvc-0a1b2c3d-1111': Permission denied",
    "rm: can't remove '/var/lib/rancher/k3s/storage/pvc-0a1b2c3d-1111_shop_data': Permission denied",
  ],
  'selinux-policy-rpm-missing': [
    '[ERROR]  Failed to find the k3s-selinux policy, please install:',
    "SELinux is enabled for k3s but process is not running in context 'container_runtime_t', k3s-selinux policy may need to be applied",
    '- nothing provides container-selinux >= 3:2.191.0-1 needed by rke2-selinux-0.18-1.el9.noarch',
    '[selinux] Host [192.0.2.10] does not recognize SELinux label [label=type:rke_container_t].',
  ],
  'selinux-xtables-lock': [
    avc('read', 'comm="iptables" name="xtables.lock"', 'container_t', 'iptables_var_run_t'),
    'failed to open iptables lock /run/xtables.lock: open /run/xtables.lock: permission denied',
  ],
  'swap-on': [
    '[ERROR Swap]: running with swap on is not supported. Please disable swap',
    '"command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap or set --fail-swap-on flag to false"',
    `[WARNING Swap]: swap is enabled; production deployments should disable swap\n${KUBELET_DOWN}`,
  ],
  'token-ca-mismatch': [
    'level=fatal msg="starting kubernetes: preparing server: token CA hash does not match the Cluster CA certificate hash: 0a != 1b"',
    'cluster CA found in cluster-info ConfigMap is invalid: none of the public keys "sha256:0a1b" are pinned',
    'Failed to connect to API Server "192.0.2.10:6443": public key sha256:0a1b not pinned',
  ],
  'x509-san-missing': [
    'tls: failed to verify certificate: x509: certificate is valid for 10.43.0.1, 127.0.0.1, ::1, not 203.0.113.7',
    'x509: certificate is valid for\n  10.96.0.1, 192.0.2.10,\n  not 203.0.113.7',
    'x509: certificate is not valid for any names, but wanted to match k8s.example.com',
    "curl: (60) SSL: no alternative certificate subject name matches target host name 'k8s.example.com'",
  ],
};

/** Each log shares words with the pitfall beside it, but has a different cause. */
export const LOOKALIKES: [id: string, log: string][] = [
  ['apparmor-signal-denied', signal('snap.firefox.firefox', 'snap.cups.cupsd')],
  [
    'cgroup-driver-mismatch',
    'cgroupDriver: systemd\nOptions:map[SystemdCgroup:true]} SystemdCgroup:false EnableSelinux:false',
  ],
  ['cgroup-v1-refused', '[WARNING SystemVerification]: cgroups v1 support is in maintenance mode'],
  [
    'cgroup-v1-refused',
    '[WARNING SystemVerification]: cgroups v1 support is deprecated\nYour Kubernetes control-plane has initialized successfully!',
  ],
  ['cgroup-v2-old-kubelet', 'Following Cgroup subsystem not mounted: [cpuset]'],
  [
    'clock-skew',
    'x509: certificate has expired or is not yet valid: current time 2027-01-02T00:00:00Z is after 2027-01-01T00:00:00Z',
  ],
  ['containerd-cri-disabled', '#disabled_plugins = ["cri"]'],
  ['firewall-blocks-api', `${PULL}: ${HEAD}: dial tcp 198.51.100.7:443: connect: no route to host`],
  [
    'firewall-blocks-api',
    'kernel: [UFW BLOCK] IN=eth0 OUT= SRC=198.51.100.7 DST=192.0.2.10 PROTO=TCP SPT=41200 DPT=23 WINDOW=1024',
  ],
  ['inotify-limits', 'http: Accept error: accept tcp [::]:6443: accept4: too many open files'],
  ['inotify-limits', 'inotify_add_watch /sys/fs/cgroup/kubepods/pod1: no such file or directory'],
  ['ip-forward-off', "+ cat /proc/sys/net/ipv4/ip_forward\n+ '[' 1 '!=' 1 ]\n+ iptables -t nat -I PREROUTING"],
  [
    'iptables-legacy-on-nft-host',
    "ip6tables v1.8.9 (legacy): can't initialize ip6tables table `nat': Table does not exist",
  ],
  [
    'iptables-legacy-on-nft-host',
    "iptables v1.8.9 (legacy): can't initialize iptables table `nat': Permission denied (you must be root)",
  ],
  [
    'join-token-invalid',
    'could not find a JWS signature in the cluster-info ConfigMap for token ID "abcdef"\nThis node has joined the cluster:',
  ],
  [
    'join-token-invalid',
    'server is not ready: failed to get CA certs: https://127.0.0.1:6444/cacerts: 401 Unauthorized',
  ],
  ['memory-cgroup-missing', 'WARNING: No kernel memory limit support'],
  [
    'memory-cgroup-missing',
    'cgroup: Disabling memory control group subsystem\ncgroup: Enabling memory control group subsystem',
  ],
  ['nm-cloud-setup', `${NM_CHECK}\nsystemd[1]: k3s.service: Main process exited, code=exited, status=1/FAILURE`],
  [
    'nm-cloud-setup',
    'ExecStartPre=/bin/sh -xc ! /usr/bin/systemctl is-enabled --quiet nm-cloud-setup.service (code=exited, status=0/SUCCESS)',
  ],
  [
    'pod-cidr-not-assigned',
    'error="required IPv4 PodCIDR not available"\nlevel=info msg="Received own node information from API server"',
  ],
  ['port-in-use', 'spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated'],
  ['registry-ca-untrusted', 'Unable to connect to the server: x509: certificate signed by unknown authority'],
  [
    'registry-unreachable',
    'Normal Pulling kubelet Pulling image "web:2"\nWarning Unhealthy kubelet Readiness probe failed: dial tcp 10.42.0.9:80: connect: connection refused',
  ],
  ['registry-unreachable', 'curl: (7) Failed to connect to localhost port 10248: Connection refused'],
  ['removed-api-version', 'no matches for kind "Gateway" in version "gateway.networking.k8s.io/v1beta1"'],
  ['selinux-cni-dirs', avc('read', 'comm="ls" name="bin"', 'container_t', 'user_home_t')],
  ['swap-on', '[WARNING Swap]: swap is supported for cgroup v2 only.'],
];

/** The groups that Kubernetes itself serves or has served. Other groups under k8s.io, such as Gateway API's, are CRDs. */
const SERVED_GROUPS = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...`admissionregistration apiextensions apiregistration auditregistration authentication authorization certificates
  coordination discovery events flowcontrol.apiserver internal.apiserver lifecycle networking node rbac.authorization
  resource scheduling settings storage storagemigration`
    .split(/\s+/)
    .map((name) => `${name}.k8s.io`),
]);

/** The groups of the config files of Kubernetes' components, kubeadm, kind and kustomize. */
const CONFIG_GROUP = /^((.*\.config|apiserver|audit|kubeadm|kind\.sigs)\.k8s\.io|kind\.x-k8s\.io)$/;

const getGroup = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

export const isBuiltInApi = (apiVersion: string): boolean => SERVED_GROUPS.has(getGroup(apiVersion));

/** Whether the kind comes from a CRD or another extension, so that kubeusher does not know its fields. */
export const isCustomApi = (apiVersion: string): boolean =>
  !isBuiltInApi(apiVersion) && !CONFIG_GROUP.test(getGroup(apiVersion));

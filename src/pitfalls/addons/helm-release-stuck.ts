import type { Pitfall } from '../pitfall.ts';

export const helmReleaseStuck: Pitfall = {
  id: 'helm-release-stuck',
  title: 'A Helm release stays pending after an interrupted run',
  sources: ['https://github.com/helm/helm/blob/main/pkg/action/action.go'],
  logSignature: {
    patterns: [/another operation \(install\/upgrade\/rollback\) is in progress/],
    cause: "The release's last install or upgrade has not finished.",
    why: 'helm marks a release as pending while it works, and the mark stays if it is killed.',
    fix: 'kubeusher apply recovers the releases that its folder installed. For any other release, if no helm is running, roll back to the last deployed revision. If there is none, uninstall the release.\n$ helm list --all-namespaces --pending\n$ helm rollback RELEASE REVISION -n NAMESPACE',
  },
};

import type { Pitfall } from '../pitfall.ts';

export const helmReleaseStuck: Pitfall = {
  id: 'helm-release-stuck',
  title: 'A Helm release stays pending after an interrupted run',
  sources: ['https://github.com/helm/helm/blob/main/pkg/action/action.go'],
  signs: {
    patterns: [/another operation \(install\/upgrade\/rollback\) is in progress/],
    cause: "The release's last install or upgrade has not ended.",
    why: 'helm marks a release as pending while it works, and the mark stays if it is killed.',
    fix: 'kubeusher apply recovers a release of its own folder. For another, if no helm is running, go back to the last revision that was deployed. If there is none, uninstall the release.\n$ helm list --all-namespaces --pending\n$ helm rollback RELEASE REVISION -n NAMESPACE',
  },
};

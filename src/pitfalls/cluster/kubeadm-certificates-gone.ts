import type { Pitfall } from '../pitfall.ts';

export const kubeadmCertificatesGone: Pitfall = {
  id: 'kubeadm-certificates-gone',
  title: 'A further control plane joins after the shared certificates have been deleted',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/phases/copycerts/copycerts.go'],
  prevention: 'The certificates are uploaded again just before each control plane joins.',
  signs: {
    patterns: [/Secret "kubeadm-certs" was not found/, /error decoding secret data with provided key/],
    cause: 'The certificates for a joining control plane are gone from the cluster, or have another key.',
    why: 'kubeadm deletes them two hours after the upload, and each upload has a key of its own.',
    fix: 'On a control plane that works, upload them again, and join with the key that it prints:\n$ sudo kubeadm init phase upload-certs --upload-certs',
  },
};

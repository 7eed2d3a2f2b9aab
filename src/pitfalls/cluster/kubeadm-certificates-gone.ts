import type { Pitfall } from '../pitfall.ts';

export const kubeadmCertificatesGone: Pitfall = {
  id: 'kubeadm-certificates-gone',
  title: 'An additional control plane joins after the shared certificates have been deleted',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/phases/copycerts/copycerts.go'],
  prevention: 'The certificates are uploaded again just before each control plane joins.',
  logSignature: {
    patterns: [/Secret "kubeadm-certs" was not found/, /error decoding secret data with provided key/],
    cause:
      'The certificates for a joining control plane have been deleted from the cluster, or are encrypted with another key.',
    why: 'kubeadm deletes them two hours after the upload, and each upload has a key of its own.',
    fix: 'On a healthy control plane, upload the certificates again, and join with the key that this command prints:\n$ sudo kubeadm init phase upload-certs --upload-certs',
  },
};

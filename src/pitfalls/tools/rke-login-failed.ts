import type { Pitfall } from '../pitfall.ts';

export const rkeLoginFailed: Pitfall = {
  id: 'rke-login-failed',
  title: 'rke cannot log in to a node over ssh',
  sources: [
    'https://github.com/rancher/rke/blob/release/v1.6/hosts/dialer.go',
    'https://github.com/rancher/rke1-docs/blob/main/docs/troubleshooting/ssh-connectivity-errors/ssh-connectivity-errors.md',
  ],
  logSignature: {
    patterns: [
      /Unable to access node with address \[[^\]]{1,270}\] using SSH/,
      /Failed to dial ssh using address/,
      /Error while reading SSH key file/,
    ],
    cause: 'rke cannot log in to the node.',
    why: 'rke has its own ssh client, which does not read ~/.ssh/config and cannot ask for a passphrase.',
    fix: 'Check address, port, user and ssh_key_path in cluster.yml. For a key with a passphrase, load it with ssh-add and set ssh_agent_auth: true. This command must work:\n$ ssh -F none -i KEY USER@ADDRESS docker ps',
    follows: ['docker-socket-permission'],
  },
};

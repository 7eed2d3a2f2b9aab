import { advice, byDistro, byFamily } from '../helpers/advice.ts';
import { inKindNode, kindClusterOf } from '../helpers/node-commands.ts';
import type { FixContext, Pitfall } from '../pitfall.ts';
import { FAILED_PULL, OF_A_PULL } from './registry-unreachable.ts';

/** Outside a pull, these words are far more often about the API server's certificate. */
const UNTRUSTED = /certificate signed by unknown authority|x509: .{0,100}certificate is not trusted/;

function fix(scene: FixContext): string {
  const { engine, container } = kindClusterOf(scene);
  const trust = byFamily(scene, {
    debian: '$ sudo cp ca.crt /usr/local/share/ca-certificates/registry.crt && sudo update-ca-certificates',
    redhat: '$ sudo cp ca.crt /etc/pki/ca-trust/source/anchors/registry.crt && sudo update-ca-trust',
    suse: '$ sudo cp ca.crt /etc/pki/trust/anchors/registry.crt && sudo update-ca-certificates',
    other: "Add it to the system's store of trusted certificates.",
  });
  return advice(
    'Get the root certificate, as ca.crt, from whoever runs the registry or the proxy, and have every node trust it.',
    scene.distro !== 'kind' && trust,
    byDistro(scene, {
      kubeadm: ['Restart the runtime, which reads them only at its start:', '$ sudo systemctl restart containerd'],
      rancher: ({ units, configFolder }) => [
        `Or name it as the registry's tls.ca_file under configs in ${configFolder}/registries.yaml. Then (on a worker, ${units.worker}):`,
        `$ sudo systemctl restart ${units['control-plane']}`,
      ],
      kind: [
        "Nodes do not share the host's store. For each:",
        `$ ${engine} cp ca.crt ${container}:/usr/local/share/ca-certificates/registry.crt`,
        `$ ${inKindNode(scene)} sh -c 'update-ca-certificates && systemctl restart containerd'`,
      ],
      rke: '$ sudo systemctl restart docker',
    }),
  );
}

export const registryCaUntrusted: Pitfall = {
  id: 'registry-ca-untrusted',
  title: "The nodes do not trust a registry's certificate, or that of a proxy that opens TLS",
  sources: ['https://github.com/k3d-io/k3d/issues/1246', 'https://github.com/kubernetes-sigs/kind/issues/3663'],
  signs: {
    patterns: [
      { pattern: UNTRUSTED, with: OF_A_PULL, within: 0, telling: 'certain' },
      { pattern: /x509: certificate signed by unknown authority/, with: FAILED_PULL, within: 2 },
      {
        pattern: /SSL certificate problem: (unable to get local issuer|self.signed) certificate/,
        with: /get\.(k3s|rke2)\.io|update\.(k3s|rke2)\.io|\.k8s\.io\/|github\.com\/|Download failed/,
        within: 8,
      },
    ],
    cause: "The registry's certificate is signed by a CA that the node does not trust.",
    why: "A private registry often has a CA of its own. If it is a public one, a company's proxy opens the TLS connection and signs it again.",
    fix,
  },
};

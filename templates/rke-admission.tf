
# The provider fails on admission_configuration, so here the API server gets it as a file on each control plane.
locals {
  api            = local.config.services["kube-api"]
  admission_file = "/etc/kubeusher/admission.yaml"

  # rke adds this entry only to a file that it writes itself, and the plugin does not start without one.
  event_rate_limit = {
    name = "EventRateLimit"
    configuration = merge({
      apiVersion = "eventratelimit.admission.k8s.io/v1alpha1"
      kind       = "Configuration"
      limits     = [{ type = "Server", qps = 5000, burst = 20000 }]
    }, try(local.api.event_rate_limit.configuration, {}))
  }
  admission = yamlencode(merge(local.api.admission_configuration, {
    plugins = concat(try(local.api.admission_configuration.plugins, []), [local.event_rate_limit])
  }))

  api_with_file = merge({ for key, value in local.api : key => value if key != "admission_configuration" }, {
    extra_args  = merge({ admission-control-config-file = local.admission_file }, try(local.api.extra_args, {}))
    extra_binds = concat(try(local.api.extra_binds, []), ["${local.admission_file}:${local.admission_file}:ro,z"])
    # The checksum makes rke restart the API server when the file changes.
    extra_env = concat(try(local.api.extra_env, []), ["ADMISSION_CHECKSUM=${sha256(local.admission)}"])
  })
  cluster_yaml = yamlencode(merge(local.config, {
    services = merge(local.config.services, { kube-api = local.api_with_file })
  }))
}

# This resource logs in as rke does. It needs Terraform 1.4 or later, and sudo without a password.
resource "terraform_data" "admission" {
  for_each         = { for node in local.config.nodes : node.address => node if contains(node.role, "controlplane") }
  triggers_replace = local.admission

  connection {
    host        = each.key
    port        = try(each.value.port, 22)
    user        = each.value.user
    private_key = try(each.value.ssh_agent_auth, local.config.ssh_agent_auth, false) ? null : file(pathexpand(try(each.value.ssh_key_path, local.config.ssh_key_path)))
    certificate = try(file(pathexpand(try(each.value.ssh_cert_path, local.config.ssh_cert_path))), null)

    bastion_host        = try(local.config.bastion_host.address, null)
    bastion_port        = try(local.config.bastion_host.port, 22)
    bastion_user        = try(local.config.bastion_host.user, null)
    bastion_private_key = try(file(pathexpand(local.config.bastion_host.ssh_key_path)), null)
  }

  provisioner "remote-exec" {
    inline = ["echo ${base64encode(local.admission)} | base64 -d | sudo -n install -D -m 644 /dev/stdin ${local.admission_file}"]
  }
}

# Builds the same cluster with Terraform. Use either this or `rke up`, since each keeps its own state.
terraform {
  required_providers {
    rke = {
      source = "rancher/rke"
      # {{versionNote}}
      version = "{{version}}"
    }
  }
}

variable "secrets" {
  description = "The value of each secretVariable that cluster.yml refers to, by its name"
  type        = map(string)
  default     = {}
}

locals {
  # cluster.yml may refer to secrets. They are filled into its JSON form, where any text can be escaped safely.
  source = jsonencode(yamldecode(file("${path.module}/cluster.yml")))
  filled = join("", [
    for part in regexall("\\$\\(secretFile:(?P<file>[^()]+)\\)|\\$\\(secretVariable:(?P<name>\\w+)\\)|(?P<text>[^$]+|\\$)", local.source) :
    part.text != null ? part.text : regex("^\"(.*)\"$", jsonencode(
      part.name != null ? var.secrets[part.name] : trimsuffix(file(replace(part.file, "/^([^\\/])/", "${path.module}/$1")), "\n")
    ))[0]
  ])
  config = jsondecode(local.filled)

  # The provider runs rke again only when an argument changes, so cluster_yaml ends with the add-ons' checksums.
  checksums = join("", [for file in try(local.config.addons_include, []) : "\n# ${try(filesha256(file), "")}"])
}
{{admission}}
resource "rke_cluster" "cluster" {
{{source}}

  # Without these arguments, the provider's own defaults would replace what cluster.yml says. The fallbacks are rke's.
  kubernetes_version    = local.config.kubernetes_version
  ignore_docker_version = try(local.config.ignore_docker_version, false)
  ssh_agent_auth        = try(local.config.ssh_agent_auth, false)
{{criDockerd}}
  upgrade_strategy {
    max_unavailable_controlplane = try(local.config.upgrade_strategy.max_unavailable_controlplane, "1")
    max_unavailable_worker       = try(local.config.upgrade_strategy.max_unavailable_worker, "10%")
    drain                        = try(local.config.upgrade_strategy.drain, false)

    drain_input {
      delete_local_data  = try(local.config.upgrade_strategy.node_drain_input.delete_local_data, false)
      force              = try(local.config.upgrade_strategy.node_drain_input.force, false)
      grace_period       = try(local.config.upgrade_strategy.node_drain_input.grace_period, -1)
      ignore_daemon_sets = try(local.config.upgrade_strategy.node_drain_input.ignore_daemonsets, true)
      timeout            = try(local.config.upgrade_strategy.node_drain_input.timeout, 120)
    }
  }
}

output "kubeconfig" {
  value     = rke_cluster.cluster.kube_config_yaml
  sensitive = true
}

# docs/helm.md explains these.

# aks, eks or gke. Required.
cloud: ''

# The `cluster` label of the metrics. Set it if several clusters report to one place.
clusterName: in-cluster

image:
  # Required. No image is published: build deploy/kubernetes/Dockerfile, and push it to your registry.
  repository: ''
  # Default: the chart's appVersion. A digest outranks it.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# What is never deleted (docs/policy.md). A policy that is missing, empty or broken stops the sweeper.
policy: |
  version: 1
  protect: []
# A ConfigMap of your own to use instead, with the key policy.yaml. Leave `policy` as it is then.
existingPolicy: ''

# Runs `flotsam watch`, which never writes to the cluster or the cloud.
watcher:
  enabled: true
  # Who it is in the cloud. Give that identity the scanner role only.
  #   aks: the client id of a managed identity. Required.
  #   eks: the ARN of an IAM role, or nothing for EKS Pod Identity.
  #   gke: a Google service account's address, or nothing if roles are granted to the Kubernetes account itself.
  identity: ''
  port: 9464
  # Holds the recording and first-seen times.
  state: { size: 1Gi, storageClass: '', existingClaim: '' }
  extraArgs: []
  env: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''

# Runs `flotsam sweep` on a schedule, under an account of its own.
sweeper:
  enabled: false
  # Read a few runs' logs before you turn this off.
  dryRun: true
  # What it may delete, such as [azure-nic, node-lease]. Required.
  kinds: []
  schedule: '*/15 * * * *'
  activeDeadlineSeconds: 840
  # As the watcher's, but another one, with the sweeper role.
  identity: ''
  # Holds the journal, from which the machine limit is counted. It outlives the release.
  state: { size: 1Gi, storageClass: '', existingClaim: '' }
  # Such as [--max-machines, '3']. A flag that another value stands for is refused.
  extraArgs: []
  env: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''

# These two need the Prometheus Operator. `labels` are those by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

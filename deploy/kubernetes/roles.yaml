# scan, explain, diagnose, watch, snapshot, doctor and dry runs. Allows no write, and no Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flotsam-scan
rules:
  # Which cluster this is, and what owns or uses each resource.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list]
  - apiGroups: ['']
    resources: [nodes, services, persistentvolumes]
    verbs: [get, list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims, nodepools]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch]
  # Which load balancers are wanted.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways]
    verbs: [get, list, watch]
  # AWS only: which Ingresses share a load balancer, and what names a target group or a security group.
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [list, watch]
  - apiGroups: [elbv2.k8s.aws]
    resources: [targetgroupbindings, ingressclassparams]
    verbs: [list, watch]
  - apiGroups: [eks.amazonaws.com]
    resources: [targetgroupbindings, ingressclassparams, nodeclasses]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tcproutes, tlsroutes, udproutes]
    verbs: [list, watch]
  - apiGroups: [gateway.k8s.aws]
    resources: [loadbalancerconfigurations]
    verbs: [list, watch]
  - apiGroups: [karpenter.k8s.aws]
    resources: [ec2nodeclasses]
    verbs: [list, watch]
  - apiGroups: [crd.k8s.amazonaws.com]
    resources: [eniconfigs]
    verbs: [list, watch]
  - apiGroups: [vpcresources.k8s.aws]
    resources: [securitygrouppolicies]
    verbs: [list, watch]
  # GKE only: which network endpoint groups are wanted.
  - apiGroups: [networking.gke.io]
    resources: [servicenetworkendpointgroups, networkendpointgroupbindings]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tcproutes, tlsroutes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [ingress-uid]
    verbs: [get]
  # Whether anything is still bound to a machine that has lost its claim, or names a Compute Engine disk.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  # Whether the claim that a Compute Engine disk was made for still exists.
  - apiGroups: ['']
    resources: [persistentvolumeclaims]
    verbs: [list, watch]
  # Only diagnose, repair, snapshot and watch need these.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list, watch]
  # Only diagnose, repair and snapshot need these.
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [list]
---
# The same reads, and the writes of sweep, delete and repair.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flotsam-sweep
rules:
  # Which cluster this is, and what owns or uses each resource.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list]
  - apiGroups: ['']
    resources: [nodes, services, persistentvolumes]
    verbs: [get, list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims, nodepools]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch]
  # Which load balancers are wanted.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways]
    verbs: [get, list, watch]
  # AWS only: which Ingresses share a load balancer, and what names a target group or a security group.
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [list, watch]
  - apiGroups: [elbv2.k8s.aws]
    resources: [targetgroupbindings, ingressclassparams]
    verbs: [list, watch]
  - apiGroups: [eks.amazonaws.com]
    resources: [targetgroupbindings, ingressclassparams, nodeclasses]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tcproutes, tlsroutes, udproutes]
    verbs: [list, watch]
  - apiGroups: [gateway.k8s.aws]
    resources: [loadbalancerconfigurations]
    verbs: [list, watch]
  - apiGroups: [karpenter.k8s.aws]
    resources: [ec2nodeclasses]
    verbs: [list, watch]
  - apiGroups: [crd.k8s.amazonaws.com]
    resources: [eniconfigs]
    verbs: [list, watch]
  - apiGroups: [vpcresources.k8s.aws]
    resources: [securitygrouppolicies]
    verbs: [list, watch]
  # GKE only: which network endpoint groups are wanted.
  - apiGroups: [networking.gke.io]
    resources: [servicenetworkendpointgroups, networkendpointgroupbindings]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tcproutes, tlsroutes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [ingress-uid]
    verbs: [get]
  # Whether anything is still bound to a machine that has lost its claim, or names a Compute Engine disk.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  # Whether the claim that a Compute Engine disk was made for still exists.
  - apiGroups: ['']
    resources: [persistentvolumeclaims]
    verbs: [list, watch]
  # Only diagnose, repair, snapshot and watch need these.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list, watch]
  # Only diagnose, repair and snapshot need these.
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [list]
  # Leaked node leases.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [delete]
  # GKE only: release a record's finalizer, delete the record, and note a failure on it.
  - apiGroups: [networking.gke.io]
    resources: [servicenetworkendpointgroups]
    verbs: [patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
  # Only repair needs these.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [patch, delete]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [patch, delete]
---
# Lets diagnose read Karpenter's log. Bind it with a RoleBinding in Karpenter's namespace only:
# other pods' logs may hold secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flotsam-logs
rules:
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
---
# Lets diagnose name the objects that hold a namespace. Without it, they are only counted. Bind it with a RoleBinding
# in that namespace, or across the cluster. Add the API groups of your own operators. Never use '*' for the groups or
# for the core group's resources: that would include Secrets. It does open ConfigMaps.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flotsam-contents
rules:
  - apiGroups: ['']
    resources:
      - configmaps
      - endpoints
      - limitranges
      - persistentvolumeclaims
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [list]
  - apiGroups:
      - apps
      - autoscaling
      - batch
      - coordination.k8s.io
      - discovery.k8s.io
      - networking.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - storage.k8s.io
      - gateway.networking.k8s.io
      - snapshot.storage.k8s.io
      - networking.gke.io
      - elbv2.k8s.aws
      - argoproj.io
      - acme.cert-manager.io
      - external-secrets.io
      - keda.sh
      - helm.toolkit.fluxcd.io
      - kustomize.toolkit.fluxcd.io
      - source.toolkit.fluxcd.io
    resources: ['*']
    verbs: [list]

{{- /* Only what sweeper.kinds need. Nodes and NodeClaims are written by repairs alone. */ -}}
{{- $kinds := ternary .Values.sweeper.kinds (list) .Values.sweeper.enabled -}}
{{- $name := include "flotsam.clusterWideName" . -}}
{{- $subject := include "flotsam.subject" (dict "root" . "component" "sweeper") -}}
{{- if has "node-lease" $kinds }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}:leases
  namespace: kube-node-lease
  labels:
    {{- include "flotsam.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}:leases
  namespace: kube-node-lease
  labels:
    {{- include "flotsam.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}:leases
subjects:
  - {{ $subject | nindent 4 | trim }}
{{- end }}
{{- /* A NEG and its record are one item of a plan, whichever was named. */ -}}
{{- if or (has "svcneg" $kinds) (has "gce-neg" $kinds) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:svcnegs
  labels:
    {{- include "flotsam.labels" . | nindent 4 }}
rules:
  - apiGroups: [networking.gke.io]
    resources: [servicenetworkendpointgroups]
    verbs: [patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}:svcnegs
  labels:
    {{- include "flotsam.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}:svcnegs
subjects:
  - {{ $subject | nindent 4 | trim }}
{{- end }}

{{- $annotations := dict "aks" "azure.workload.identity/client-id" "eks" "eks.amazonaws.com/role-arn" "gke" "iam.gke.io/gcp-service-account" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "flotsam.clusterWideName" . }}:read
  labels:
    {{- include "flotsam.labels" . | nindent 4 }}
rules:
  {{- .Files.Get "read-rules.yaml" | trim | nindent 2 }}
{{- range $component := list "watcher" "sweeper" }}
{{- $own := get $.Values $component }}
{{- $of := dict "root" $ "component" $component }}
{{- if $own.enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "flotsam.metadata" $of | nindent 2 }}
  {{- with $own.identity }}
  annotations:
    {{ get $annotations $.Values.cloud }}: {{ quote . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "flotsam.clusterWideName" $ }}:{{ $component }}-read
  labels:
    {{- include "flotsam.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "flotsam.clusterWideName" $ }}:read
subjects:
  - {{ include "flotsam.subject" $of | nindent 4 | trim }}
{{- end }}
{{- end }}

{{- $metadata := include "flotsam.metadata" (dict "root" . "component" "watcher") | fromYaml -}}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (dict "labels" .Values.serviceMonitor.labels | deepCopy) $metadata | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "flotsam.watcherSelector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (dict "labels" .Values.prometheusRule.labels | deepCopy) $metadata | toYaml | nindent 2 }}
spec:
  {{- .Files.Get "alerts.yaml" | trim | nindent 2 }}
{{- end }}

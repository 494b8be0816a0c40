{{- if not .Values.existingPolicy }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "flotsam.metadata" (dict "root" . "component" "policy") | nindent 2 }}
data:
  policy.yaml: {{ toJson .Values.policy }}
{{- end }}

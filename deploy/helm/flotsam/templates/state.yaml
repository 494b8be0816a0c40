{{- range $component := list "watcher" "sweeper" }}
{{- $own := get $.Values $component }}
{{- if and $own.enabled (not $own.state.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "flotsam.metadata" (dict "root" $ "component" $component) | nindent 2 }}
  {{- if eq $component "sweeper" }}
  annotations:
    # The journal is the record of what was deleted.
    helm.sh/resource-policy: keep
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $own.state.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $own.state.size }}
{{- end }}
{{- end }}

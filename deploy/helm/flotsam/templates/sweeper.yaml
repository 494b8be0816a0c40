{{- with .Values.sweeper }}
{{- if .enabled }}
{{- $args := list "sweep" (ternary "--dry-run" "--yes" .dryRun) "--kind" (join "," .kinds) }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "flotsam.metadata" (dict "root" $ "component" "sweeper") | nindent 2 }}
spec:
  schedule: {{ quote .schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      activeDeadlineSeconds: {{ int .activeDeadlineSeconds }}
      template:
        {{- include "flotsam.pod" (dict "root" $ "component" "sweeper" "args" $args "restartPolicy" "Never") | nindent 8 }}
{{- end }}
{{- end }}

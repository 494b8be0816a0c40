{{- /* What the schema cannot say, or not in words that help. */ -}}
{{- $watcher := .Values.watcher -}}
{{- $sweeper := .Values.sweeper -}}
{{- $identities := dict
  "aks" (list "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$" "the client id of a managed identity")
  "eks" (list "^(arn:aws[a-z-]*:iam::[0-9]{12}:role/.+)?$" "the ARN of an IAM role, or empty for EKS Pod Identity")
  "gke" (list "^(.+@.+\\.gserviceaccount\\.com)?$" "the address of a Google service account, or empty")
-}}
{{- $identity := get $identities .Values.cloud | required "Set cloud to aks, eks or gke." -}}
{{- range $component := list "watcher" "sweeper" -}}
  {{- $own := get $.Values $component -}}
  {{- if and $own.enabled (not (regexMatch (first $identity) $own.identity)) -}}
    {{- fail (printf "On %s, %s.identity must be %s." $.Values.cloud $component (last $identity)) -}}
  {{- end -}}
{{- end -}}
{{- if and $watcher.enabled $sweeper.enabled -}}
  {{- if and $watcher.identity (eq (lower $watcher.identity) (lower $sweeper.identity)) -}}
    {{- fail "watcher.identity and sweeper.identity are the same, so the watcher could delete. Give each its own." -}}
  {{- end -}}
  {{- if and $watcher.state.existingClaim (eq $watcher.state.existingClaim $sweeper.state.existingClaim) -}}
    {{- fail "The watcher and the sweeper have the same state.existingClaim, so the watcher could change the journal. Give each its own." -}}
  {{- end -}}
{{- end -}}
{{- if and $sweeper.enabled (not $sweeper.kinds) -}}
  {{- fail "Set sweeper.kinds to what it may delete, such as [azure-nic, node-lease]." -}}
{{- end -}}
{{- if and (not $watcher.enabled) (or .Values.serviceMonitor.enabled .Values.prometheusRule.enabled) -}}
  {{- fail "Only the watcher has metrics. Enable it, or turn off serviceMonitor and prometheusRule." -}}
{{- end -}}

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
  {{- if and $own.enabled (not (regexMatch (first $identity) ($own.identity | default ""))) -}}
    {{- fail (printf "On %s, %s.identity must be %s." $.Values.cloud $component (last $identity)) -}}
  {{- end -}}
{{- end -}}
{{- if and $watcher.enabled $sweeper.enabled -}}
  {{- if and $watcher.identity (eq (lower $watcher.identity) ($sweeper.identity | default "" | lower)) -}}
    {{- fail "watcher.identity and sweeper.identity are the same, so the watcher could delete. Give each its own." -}}
  {{- end -}}
  {{- if and $watcher.state.existingClaim (eq $watcher.state.existingClaim ($sweeper.state.existingClaim | default "")) -}}
    {{- fail "The watcher and the sweeper have the same state.existingClaim, so the watcher could change the journal. Give each its own." -}}
  {{- end -}}
{{- end -}}
{{- if and $sweeper.enabled (not $sweeper.kinds) -}}
  {{- fail "Set sweeper.kinds to what it may delete, such as [azure-nic, node-lease]." -}}
{{- end -}}
{{- $kinds := get (.Files.Get "kinds.yaml" | fromYaml) .Values.cloud -}}
{{- range ternary $sweeper.kinds (list) $sweeper.enabled -}}
  {{- if not (has . $kinds) -}}
    {{- fail (printf "sweeper.kinds has %s, which is no kind on %s. Those are: %s." . $.Values.cloud (join ", " $kinds)) -}}
  {{- end -}}
{{- end -}}
{{- /* The flags that a value stands for. Given again, one would widen the sweep or stop the command. */ -}}
{{- $valuesOfFlags := dict
  "watcher" (dict "--policy" "policy or existingPolicy" "--metrics" "watcher.port" "--metrics-cluster" "clusterName")
  "sweeper" (dict "--policy" "policy or existingPolicy" "--kind" "sweeper.kinds" "--all-kinds" "sweeper.kinds"
    "--yes" "sweeper.dryRun" "-y" "sweeper.dryRun" "--dry-run" "sweeper.dryRun" "--every" "sweeper.schedule")
-}}
{{- range $component, $valueOf := $valuesOfFlags -}}
  {{- range (get $.Values $component).extraArgs -}}
    {{- $flag := regexFind "^[^=\\s]*" . -}}
    {{- with get $valueOf $flag -}}
      {{- fail (printf "%s.extraArgs may not have %s. Set %s instead." $component $flag .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.existingPolicy (ne (trim .Values.policy) "version: 1\nprotect: []") -}}
  {{- fail "Both policy and existingPolicy are set, and policy would protect nothing. Move its entries to that ConfigMap, and remove it." -}}
{{- end -}}
{{- if and (not $watcher.enabled) (or .Values.serviceMonitor.enabled .Values.prometheusRule.enabled) -}}
  {{- fail "Only the watcher has metrics. Enable it, or turn off serviceMonitor and prometheusRule." -}}
{{- end -}}

{{/* Short enough for a CronJob's name, with "-sweeper". */}}
{{- define "flotsam.name" -}}
{{- ternary .Release.Name (printf "%s-flotsam" .Release.Name) (contains "flotsam" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{/* For what has no namespace, so that releases of one name do not collide. */}}
{{- define "flotsam.clusterWideName" -}}
{{ include "flotsam.name" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "flotsam.labels" -}}
app.kubernetes.io/name: flotsam
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "flotsam.watcherSelector" -}}
app.kubernetes.io/name: flotsam
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: watcher
{{- end -}}

{{- define "flotsam.image" -}}
{{- $repository := required "Set image.repository. No image is published: build deploy/kubernetes/Dockerfile and push it." .Values.image.repository -}}
{{- if .Values.image.digest -}}
{{ $repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end -}}

{{/* The rest take a dict of `root`, and `component`: "watcher" or "sweeper". */}}

{{- define "flotsam.metadata" -}}
name: {{ include "flotsam.name" .root }}-{{ .component }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "flotsam.labels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .component }}
{{- end -}}

{{- define "flotsam.subject" -}}
kind: ServiceAccount
name: {{ include "flotsam.name" .root }}-{{ .component }}
namespace: {{ .root.Release.Namespace | quote }}
{{- end -}}

{{/* A pod template that ends inside its one container. It also takes `args` and `restartPolicy`. */}}
{{- define "flotsam.pod" -}}
{{- $all := .root.Values -}}
{{- $own := get $all .component -}}
{{- $name := printf "%s-%s" (include "flotsam.name" .root) .component -}}
metadata:
  labels:
    {{- include "flotsam.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
    {{- if eq $all.cloud "aks" }}
    azure.workload.identity/use: "true"
    {{- end }}
  annotations:
    # A pod takes its identity when it is created, so another one needs a new pod.
    checksum/identity: {{ $own.identity | default "" | sha256sum | quote }}
    {{- with $own.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  serviceAccountName: {{ $name }}
  restartPolicy: {{ .restartPolicy }}
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
  nodeSelector:
    {{- merge (dict) ($own.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 4 }}
  {{- range $key := list "tolerations" "affinity" "priorityClassName" }}
  {{- with get $own $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with $all.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  volumes:
    - name: state
      persistentVolumeClaim:
        claimName: {{ $own.state.existingClaim | default $name | quote }}
    - name: policy
      configMap:
        name: {{ $all.existingPolicy | default (printf "%s-policy" (include "flotsam.name" .root)) | quote }}
  containers:
    - name: flotsam
      image: {{ include "flotsam.image" .root | quote }}
      imagePullPolicy: {{ $all.image.pullPolicy }}
      args:
        {{- concat .args (list "--policy" "/etc/flotsam/policy.yaml") ($own.extraArgs | default list) | toYaml | nindent 8 }}
      env:
        - { name: FLOTSAM_STATE_DIR, value: /state }
        {{- if eq $all.cloud "gke" }}
        - { name: FLOTSAM_GCP_WORKLOAD_IDENTITY, value: "true" }
        {{- else if and (eq $all.cloud "eks") (not $own.identity) }}
        - { name: FLOTSAM_AWS_CREDENTIAL, value: container }
        {{- end }}
        {{- with $own.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumeMounts:
        - { name: state, mountPath: /state }
        - { name: policy, mountPath: /etc/flotsam, readOnly: true }
      resources: {{ toJson $own.resources }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
{{- end -}}

{{- if .Values.watcher.enabled }}
{{- $of := dict "root" . "component" "watcher" }}
{{- $port := int .Values.watcher.port }}
{{- $args := list "watch" "--output" "json" "--metrics" (printf ":%d" $port) "--metrics-cluster" .Values.clusterName }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "flotsam.metadata" $of | nindent 2 }}
spec:
  replicas: 1
  # Its volume attaches to one Node at a time.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "flotsam.watcherSelector" . | nindent 6 }}
  template:
    {{- include "flotsam.pod" (dict "root" . "component" "watcher" "args" $args "restartPolicy" "Always") | nindent 4 }}
          ports:
            - { name: metrics, containerPort: {{ $port }} }
          # Neither fails because the cluster or the cloud is down: that is when the metrics are needed.
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 5
---
apiVersion: v1
kind: Service
metadata:
  {{- include "flotsam.metadata" $of | nindent 2 }}
spec:
  selector:
    {{- include "flotsam.watcherSelector" . | nindent 4 }}
  ports:
    - { name: metrics, port: {{ $port }}, targetPort: metrics }
{{- end }}

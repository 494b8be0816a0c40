# Sweeps leaked NICs and node leases on AKS every 15 minutes. Apply roles.yaml first; see docs/unattended.md.
apiVersion: v1
kind: Namespace
metadata:
  name: flotsam
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flotsam
  namespace: flotsam
  annotations:
    # Replace it with the client id of an identity that has a role from deploy/azure.
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flotsam-scan
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flotsam-scan }
subjects:
  - { kind: ServiceAccount, name: flotsam, namespace: flotsam }
---
# Bound in one namespace, the role lets the job delete node leases, and no Node, NodeClaim or other Lease.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flotsam-sweep
  namespace: kube-node-lease
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flotsam-sweep }
subjects:
  - { kind: ServiceAccount, name: flotsam, namespace: flotsam }
---
# The journal and first-seen times must outlive each run.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flotsam-state
  namespace: flotsam
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: flotsam
  namespace: flotsam
spec:
  schedule: '*/15 * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      activeDeadlineSeconds: 840
      template:
        metadata:
          labels:
            azure.workload.identity/use: 'true'
        spec:
          serviceAccountName: flotsam
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: flotsam
              # Build it from the Dockerfile beside this file.
              image: registry.example.com/flotsam:0.1.0
              # Read a few runs' logs, then replace --dry-run with --yes.
              args: [sweep, --kind, azure-nic, --kind, node-lease, --dry-run]
              env:
                - { name: FLOTSAM_STATE_DIR, value: /state }
              volumeMounts:
                - { name: state, mountPath: /state }
              resources:
                requests: { cpu: 100m, memory: 256Mi }
                limits: { memory: 1Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
          volumes:
            - name: state
              persistentVolumeClaim: { claimName: flotsam-state }

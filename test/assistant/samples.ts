export const serviceWith = (annotation: string, ports = '    - port: 80\n      targetPort: 8080\n') => `# Größe 😀
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    cloud.google.com/neg: ${annotation}
spec:
  selector: {app: web}
  ports:
${ports}`;

export const nodePoolWith = (settings = '      expireAfter: 168h\n') => `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef:
        name: default
${settings}`;

export const deploymentWith = (image: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: karpenter
  labels:
    app.kubernetes.io/name: karpenter
spec:
  template:
    spec:
      containers:
        - name: controller
          image: ${image}
`;

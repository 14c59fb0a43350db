apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 4
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: tianyuan-trainer
          args: [worker]
          envFrom:
            - configMapRef: { name: run }
            - secretRef: { name: store, optional: true }
          env:
            - name: TIANYUAN_THREADS
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          ports:
            - { name: metrics, containerPort: 9465 }
          # No liveness probe: a restart does not help a process that is waiting for its store.
          readinessProbe:
            httpGet: { path: /metrics, port: metrics }
          resources:
            requests: { cpu: "2", memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }

apiVersion: apps/v1
kind: Deployment
metadata:
  name: learner
spec:
  # A run has one learner, and refuses a second.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: learner
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Time to store a checkpoint.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: learner
          image: tianyuan-trainer
          args: [learner]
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
            requests: { cpu: "4", memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }

apiVersion: apps/v1
kind: Deployment
metadata:
  name: service
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: service
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: service
          image: tianyuan-service
          args: [serve]
          env:
            - { name: TIANYUAN_LOG_JSON, value: "true" }
            - { name: TIANYUAN_ENGINE, value: "http://engine:50052" }
            - name: TIANYUAN_DB
              valueFrom:
                secretKeyRef: { name: service, key: db }
            - name: TIANYUAN_API_KEYS
              valueFrom:
                secretKeyRef: { name: service, key: api-keys, optional: true }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9464 }
          # The server's health, not GameService's: without a database it still answers on the rules.
          readinessProbe:
            grpc: { port: 50051 }
            periodSeconds: 5
          livenessProbe:
            grpc: { port: 50051 }
            timeoutSeconds: 5
            failureThreshold: 6
          # New calls keep arriving until every node has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: "1", memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: service
spec:
  selector:
    app.kubernetes.io/name: tianyuan
    app.kubernetes.io/component: service
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: service
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: service

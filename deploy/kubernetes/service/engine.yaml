apiVersion: apps/v1
kind: Deployment
metadata:
  name: engine
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: engine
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
      containers:
        - name: engine
          image: tianyuan-engine
          args: [serve]
          env:
            - { name: TIANYUAN_LOG_JSON, value: "true" }
          ports:
            - { name: grpc, containerPort: 50052 }
            - { name: metrics, containerPort: 9465 }
          readinessProbe:
            grpc: { port: 50052 }
            periodSeconds: 5
          livenessProbe:
            grpc: { port: 50052 }
            timeoutSeconds: 5
            failureThreshold: 6
          # New calls keep arriving until every node has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: engine
spec:
  selector:
    app.kubernetes.io/name: tianyuan
    app.kubernetes.io/component: engine
  ports:
    - { name: grpc, port: 50052, targetPort: grpc }
---
# The engine asks for no key, so only the service may call it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: engine
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tianyuan
      app.kubernetes.io/component: engine
  ingress:
    - ports: [{ port: metrics }]
    - ports: [{ port: grpc }]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: tianyuan
              app.kubernetes.io/component: service

apiVersion: v1
kind: Namespace
metadata:
  name: tianyuan-9x9
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted

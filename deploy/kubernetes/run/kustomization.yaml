apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Each run has a namespace of its own.
namespace: tianyuan-9x9
resources: [namespace.yaml, learner.yaml, worker.yaml]

images:
  - { name: tianyuan-trainer, newName: registry.example.org/tianyuan-trainer, newTag: 0.1.0 }

configMapGenerator:
  - name: run
    literals:
      - TIANYUAN_RUN=s3://my-bucket/runs/9x9
      - TIANYUAN_LOG_JSON=true
      - AWS_REGION=us-east-1

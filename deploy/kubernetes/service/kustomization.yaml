apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tianyuan
resources: [namespace.yaml, service.yaml, engine.yaml]

images:
  - { name: tianyuan-service, newName: registry.example.org/tianyuan-service, newTag: 0.1.0 }
  - { name: tianyuan-engine, newName: registry.example.org/tianyuan-engine, newTag: 0.1.0 }

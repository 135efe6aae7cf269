# A cluster for production: three zones, TLS and a login on every listener, nothing allowed unless a KafkaUser says so,
# and one tenant. docs/security.md, users.md and listeners.md explain each part.
#
# Create the namespaces first. They are not in this file, since deleting it would then delete all that they hold.
#   kubectl create namespace kafka
#   kubectl label namespace kafka pod-security.kubernetes.io/enforce=restricted
#   kubectl create namespace shop
#   kubectl label namespace shop kafka=main
apiVersion: castellan.dev/v1
kind: KafkaCluster
metadata:
  name: main
  namespace: kafka
spec:
  version: 4.4.0
  pools:
    - name: controllers
      roles: [controller]
      replicas: 3
      storage:
        size: 20Gi
      resources:
        requests: {cpu: 500m, memory: 2Gi}
        limits: {memory: 2Gi}
    - name: brokers
      roles: [broker]
      replicas: 3
      storage:
        size: 500Gi
      resources:
        requests: {cpu: "2", memory: 8Gi}
        limits: {memory: 8Gi}
  rack:
    topologyKey: topology.kubernetes.io/zone
  listeners:
    - {name: apps, port: 9093, tls: true, authentication: scram-sha-512}
    - {name: outside, port: 9094, type: loadbalancer, tls: true, authentication: mtls}
  tenants:
    - namespaceSelector:
        matchLabels: {kafka: main}
      maxPartitions: 500
---
apiVersion: castellan.dev/v1
kind: KafkaTopic
metadata:
  name: order.paid
  namespace: kafka
spec:
  partitions: 3
  replicationFactor: 3
  config:
    min.insync.replicas: 2
    retention.ms: 30d
  deletionPolicy: Protect
---
# An application inside Kubernetes. Its Secret, billing, holds all that a client needs.
apiVersion: castellan.dev/v1
kind: KafkaUser
metadata:
  name: billing
  namespace: kafka
spec:
  authentication: scram-sha-512
  access:
    - {topic: "order.*", allow: [read, write]}
    - {group: billing, allow: [read]}
  quotas: {produceRate: 10MiB, consumeRate: 20MiB}
---
# A client outside Kubernetes, known by its certificate.
apiVersion: castellan.dev/v1
kind: KafkaUser
metadata:
  name: warehouse
  namespace: kafka
spec:
  authentication: mtls
  access:
    - {topic: order.paid, allow: [read]}
    - {group: warehouse, allow: [read]}
---
# The label on its namespace makes shop a tenant, so whoever may label namespaces decides who is one.
apiVersion: castellan.dev/v1
kind: KafkaTopic
metadata:
  name: shop.orders
  namespace: shop
spec:
  cluster: {name: main, namespace: kafka}
---
# Kafka knows this user as shop.app.
apiVersion: castellan.dev/v1
kind: KafkaUser
metadata:
  name: app
  namespace: shop
spec:
  cluster: {name: main, namespace: kafka}
  access:
    - {topic: "shop.*", allow: [read, write]}
    - {group: "shop.*", allow: [read]}

# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaqueries.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaQuery
    plural: kafkaqueries
    singular: kafkaquery
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster.name
      name: Cluster
      priority: 0
      type: string
    - jsonPath: .spec.question
      name: Question
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: "A question that kubectl castellan asks the operator. It changes nothing in Kafka, sees only what its namespace may use, and is removed after ten minutes."
        properties:
          spec:
            properties:
              cluster:
                description: "The KafkaCluster to ask about. Default: the only one in this namespace."
                properties:
                  name:
                    description: The KafkaCluster's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: "Its namespace. Default: this resource's."
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
              clusterManifests:
                description: "For plan: a list of KafkaClusters, in the same form."
                maxLength: 700000
                type: string
              connector:
                description: "For offsets: a KafkaConnector in this namespace."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                type: string
              group:
                description: "For groups: one group, to show it in full."
                maxLength: 1024
                type: string
              manifests:
                description: "For plan: a list of KafkaTopics, as JSON, gzipped, in base64."
                maxLength: 700000
                type: string
              planRequest:
                description: "For plan: the KafkaUsers and what to prune, in the same form."
                maxLength: 700000
                type: string
              question:
                description: What is asked.
                enum:
                - access
                - backups
                - deleted
                - describe
                - groups
                - offsets
                - plan
                - rebalance
                - resources
                - status
                - top
                - unmanaged
                - unready
                - usage
                type: string
              topic:
                description: "For describe, top, access, resources and backups: the topic's name in Kafka."
                maxLength: 253
                type: string
            required:
            - question
            type: object
          status:
            properties:
              answer:
                description: "The answer, as JSON, gzipped, in base64."
                type: string
              error:
                description: "Why there is no answer, and the way out."
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: spec is missing. Give spec.question.
          rule: has(self.spec)
    served: true
    storage: true
    subresources:
      status: {}

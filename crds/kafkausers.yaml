# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkausers.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaUser
    categories:
    - castellan
    plural: kafkausers
    shortNames:
    - cku
    singular: kafkauser
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.cluster.name
      name: Cluster
      priority: 0
      type: string
    - jsonPath: .status.principal
      name: Principal
      priority: 0
      type: string
    - jsonPath: .spec.authentication
      name: Authentication
      priority: 0
      type: string
    - jsonPath: ".status.conditions[?(@.type=='Ready')].status"
      name: Ready
      priority: 0
      type: string
    - jsonPath: ".status.conditions[?(@.type=='Ready')].reason"
      name: Reason
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: ".status.conditions[?(@.type=='Ready')].message"
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: "A client of Kafka: its credentials, permissions and quotas."
        properties:
          spec:
            properties:
              access:
                description: "What the user may do when the cluster has authorization: acl."
                items:
                  properties:
                    allow:
                      description: "Kafka's operations, in lower camel case."
                      items:
                        enum:
                        - all
                        - alter
                        - alterConfigs
                        - create
                        - delete
                        - describe
                        - describeConfigs
                        - idempotentWrite
                        - read
                        - twoPhaseCommit
                        - write
                        type: string
                      maxItems: 16
                      minItems: 1
                      type: array
                    cluster:
                      description: true for the cluster itself. Only in the cluster's own namespace.
                      type: boolean
                    group:
                      description: A group's id. A trailing * makes it a prefix.
                      maxLength: 250
                      minLength: 1
                      type: string
                    topic:
                      description: A topic's name. A trailing * makes it a prefix.
                      maxLength: 250
                      minLength: 1
                      type: string
                    transactionalId:
                      description: A transactional id. A trailing * makes it a prefix.
                      maxLength: 250
                      minLength: 1
                      type: string
                  required:
                  - allow
                  type: object
                  x-kubernetes-validations:
                  - message: "An entry of spec.access needs exactly one of topic, group, transactionalId and cluster: true. Give each its own entry."
                    rule: "(has(self.topic) ? 1 : 0) + (has(self.group) ? 1 : 0) + (has(self.transactionalId) ? 1 : 0) + (has(self.cluster) && self.cluster ? 1 : 0) == 1"
                maxItems: 500
                type: array
              authentication:
                description: "scram-sha-512 (default), mtls, or none for a principal that logs in by other means, such as OAuth."
                enum:
                - mtls
                - none
                - scram-sha-512
                type: string
              cluster:
                description: "The KafkaCluster that the user is for. Default: the only one in this namespace. Bound once."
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
              listener:
                description: "The listener that the user's Secret points to. Default: the first with this authentication."
                maxLength: 15
                type: string
              passwordSecret:
                description: "A Secret in this namespace whose key \"password\" holds the password. Omitted: one is generated."
                maxLength: 253
                minLength: 1
                type: string
              principalName:
                description: "The name in Kafka, such as an existing identity or an OAuth subject. Only in the cluster's own namespace. Cannot change."
                maxLength: 253
                minLength: 1
                type: string
              quotas:
                description: "Limits on the user's traffic, per broker."
                properties:
                  consumeRate:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Bytes read per second, such as 20MiB."
                    x-kubernetes-int-or-string: true
                  controllerMutationRate:
                    description: "Partitions created or deleted per second, such as 10 or 0.5."
                    type: number
                  produceRate:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Bytes written per second, such as 10MiB."
                    x-kubernetes-int-or-string: true
                  requestPercentage:
                    description: "The time of a broker's network and I/O threads, in percent of one thread."
                    minimum: 1
                    type: integer
                    maximum: 2147483647
                type: object
              secretTemplate:
                description: Labels and annotations for the user's Secret.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations. The operator's own cannot be replaced.
                    maxProperties: 100
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels. The operator's own cannot be replaced.
                    maxProperties: 100
                    type: object
                type: object
            type: object
          status:
            properties:
              acls:
                description: The permissions that Kafka holds; at most 100.
                items:
                  type: string
                type: array
              certificateExpires:
                description: "When the certificate in the Secret expires, for mtls."
                type: string
              cluster:
                description: The KafkaCluster that the user is bound to.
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
              conditions:
                description: "Ready, plus Reconciling or Stalled while it is not."
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                    message:
                      description: "The cause and the way out, for a person."
                      type: string
                    observedGeneration:
                      description: The generation of the resource that this describes.
                      type: integer
                    reason:
                      description: "The cause, as one word that scripts can match."
                      type: string
                    status:
                      description: "True, False or Unknown."
                      type: string
                    type:
                      description: "Ready, Reconciling, Stalled, or a warning such as DiskPressure."
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              principal:
                description: "The name in Kafka, without \"User:\"."
                type: string
              quotas:
                additionalProperties:
                  type: number
                description: "The quotas that Kafka holds, with traffic in bytes per second."
                type: object
              secret:
                description: The Secret with the user's credentials and client settings.
                type: string
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: spec.principalName cannot change. Create another KafkaUser.
          rule: "(has(self.spec) && has(self.spec.principalName) ? self.spec.principalName : '') == (has(oldSelf.spec) && has(oldSelf.spec.principalName) ? oldSelf.spec.principalName : '')"
    served: true
    storage: true
    subresources:
      status: {}

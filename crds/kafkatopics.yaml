# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkatopics.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaTopic
    categories:
    - castellan
    plural: kafkatopics
    shortNames:
    - ckt
    singular: kafkatopic
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.cluster.name
      name: Cluster
      priority: 0
      type: string
    - jsonPath: .status.partitions
      name: Partitions
      priority: 0
      type: integer
    - jsonPath: .status.replicationFactor
      name: Replication factor
      priority: 0
      type: integer
    - jsonPath: .status.underReplicatedPartitions
      name: Under-replicated
      priority: 0
      type: integer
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
        description: "A Kafka topic, kept as its spec declares it."
        properties:
          spec:
            properties:
              allowDeleteRecords:
                description: "true lets clients remove records with DeleteRecords, for a topic that its application trims. Default: false."
                type: boolean
              assignment:
                description: "The node ids that hold each partition, preferred leader first."
                items:
                  items:
                    type: integer
                    maximum: 2147483647
                    minimum: -2147483648
                  type: array
                maxItems: 10000
                minItems: 1
                type: array
              cluster:
                description: "The KafkaCluster that holds the topic. Default: the only one in this namespace. Bound once."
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
              config:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: "Topic settings. Values may be numbers, strings, booleans or lists, with units such as 7d or 1GiB. Settings not named here are left alone."
                maxProperties: 200
                type: object
              deletionPolicy:
                description: "Delete (default): deleting the resource deletes the topic. Retain: the topic stays. Protect: the deletion waits until this changes."
                enum:
                - Delete
                - Protect
                - Retain
                type: string
              partitions:
                description: "Can grow but not shrink. Omitted: the broker's default at creation, then left alone."
                maximum: 10000
                minimum: 1
                type: integer
              replicas:
                description: Another spelling of replicationFactor.
                maximum: 32767
                minimum: 1
                type: integer
              replicationFactor:
                description: "Copies of each partition. Omitted: the broker's default at creation, then left alone."
                maximum: 32767
                minimum: 1
                type: integer
              sharedWith:
                description: The other namespaces whose KafkaUsers may ask for operations on this topic.
                items:
                  properties:
                    allow:
                      description: "The operations, as in a KafkaUser's access."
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
                    namespace:
                      description: A namespace that is a tenant of the cluster.
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                  required:
                  - allow
                  - namespace
                  type: object
                maxItems: 100
                type: array
              topicName:
                description: "The name in Kafka. Default: metadata.name. Cannot change."
                maxLength: 249
                minLength: 1
                type: string
            type: object
            x-kubernetes-validations:
            - message: spec.replicas and spec.replicationFactor are one setting and disagree. Keep one of them.
              rule: '!has(self.replicas) || !has(self.replicationFactor) || self.replicas == self.replicationFactor'
            - message: "spec.topicName may hold only ASCII letters, digits, '.', '_' and '-', and cannot be '.' or '..'. Choose another name."
              rule: "!has(self.topicName) || (self.topicName.matches('^[a-zA-Z0-9._-]+$') && self.topicName != '.' && self.topicName != '..')"
            - message: "spec.topicName is one of Kafka's own topics, such as __consumer_offsets. Remove this KafkaTopic, and use broker settings to tune that topic."
              rule: "!has(self.topicName) || !(self.topicName in ['__consumer_offsets', '__transaction_state', '__share_group_state', '__cluster_metadata', '__remote_log_metadata'])"
            - message: spec.assignment and spec.partitions disagree. Give one list of node ids per partition.
              rule: '!has(self.assignment) || !has(self.partitions) || size(self.assignment) == self.partitions'
            - message: "The lists in spec.assignment must all have as many node ids as the replication factor, and at least one. Add or remove ids."
              rule: "!has(self.assignment) || self.assignment.all(nodes, size(nodes) > 0 && size(nodes) == (has(self.replicationFactor) ? self.replicationFactor : has(self.replicas) ? self.replicas : size(self.assignment[0])))"
          status:
            properties:
              appliedGeneration:
                description: The last generation of the spec that was applied. Keeping to it needs no approval.
                type: integer
              approvedChange:
                description: "The id of the last approved change, which approves nothing again."
                type: string
              cluster:
                description: The KafkaCluster that the topic is bound to.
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
              config:
                additionalProperties:
                  type: string
                description: The overrides that Kafka holds.
                type: object
              conflictingTopicId:
                description: "The id of another resource's topic that had this name. If that topic is deleted, this resource does not bring it back unasked."
                type: string
              consumerGroups:
                description: The groups that read the topic; a bounded list.
                items:
                  properties:
                    members:
                      description: The number of members.
                      type: integer
                    name:
                      description: The group id.
                      type: string
                    state:
                      description: "The state that Kafka reports, such as Stable or Empty."
                      type: string
                  type: object
                type: array
              declaredKeys:
                description: "The settings that the operator has set from the spec, and removes when they leave it."
                items:
                  type: string
                type: array
              deletion:
                description: Present while a deletion waits.
                properties:
                  notBefore:
                    description: The earliest time at which the topic can go.
                    type: string
                type: object
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              offlinePartitions:
                description: Partitions with no leader.
                type: integer
              partitionStates:
                description: "At most 64 partitions, the unhealthy first."
                items:
                  properties:
                    elr:
                      description: The replicas outside the ISR that may still lead without loss.
                      items:
                        type: integer
                      type: array
                    isr:
                      description: The replicas that are in sync.
                      items:
                        type: integer
                      type: array
                    leader:
                      description: The leader's node id; absent when there is none.
                      type: integer
                    partition:
                      description: The partition's number.
                      type: integer
                    replicas:
                      description: "The nodes that hold it, preferred leader first."
                      items:
                        type: integer
                      type: array
                  type: object
                type: array
              partitions:
                description: The number of partitions.
                type: integer
              pendingChange:
                description: Present while a change waits for approval.
                properties:
                  effects:
                    description: "What the change would do, in words."
                    items:
                      type: string
                    type: array
                  id:
                    description: The value for the annotation castellan.dev/approve-change.
                    type: string
                required:
                - effects
                - id
                type: object
              reassignment:
                description: Present while replicas move.
                properties:
                  movingPartitions:
                    description: Partitions that are being copied now.
                    type: integer
                  remainingPartitions:
                    description: "Partitions not yet where they belong, the moving ones included."
                    type: integer
                type: object
              replicationFactor:
                description: Copies of each partition.
                type: integer
              topicId:
                description: Kafka's id of the topic. Another id under the same name is another topic.
                type: string
              topicName:
                description: The name in Kafka.
                type: string
              underReplicatedPartitions:
                description: Partitions with a replica out of sync.
                type: integer
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: "spec.topicName cannot change, because Kafka cannot rename a topic. Create another KafkaTopic."
          rule: "(has(self.spec) && has(self.spec.topicName) ? self.spec.topicName : self.metadata.name) == (has(oldSelf.spec) && has(oldSelf.spec.topicName) ? oldSelf.spec.topicName : oldSelf.metadata.name)"
        - message: metadata.name is longer than the 249 characters that Kafka allows a topic. Set a shorter spec.topicName.
          rule: (has(self.spec) && has(self.spec.topicName)) || size(self.metadata.name) <= 249
    served: true
    storage: true
    subresources:
      status: {}

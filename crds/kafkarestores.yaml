# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkarestores.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaRestore
    categories:
    - castellan
    plural: kafkarestores
    shortNames:
    - ckr
    singular: kafkarestore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.cluster.name
      name: Cluster
      priority: 0
      type: string
    - jsonPath: .status.records
      name: Records
      priority: 0
      type: integer
    - jsonPath: .status.percent
      name: Percent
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
        description: "Brings topics back from a backup, once."
        properties:
          spec:
            properties:
              cluster:
                description: "The KafkaCluster that gets the records. Default: the only one in this namespace."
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
              groups:
                description: "Whether the groups' committed offsets are restored too. Default: true."
                type: boolean
              source:
                description: "The backup to read. Omitted: that cluster's own. Tenants cannot set it."
                properties:
                  caSecret:
                    description: A Secret in this namespace whose ca.crt signs the S3 server's certificate.
                    maxLength: 253
                    type: string
                  credentialsSecret:
                    description: "A Secret in this namespace with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Omitted: the AWS SDK's default chain."
                    maxLength: 253
                    type: string
                  destination:
                    description: "The bucket, and a prefix in it if any: s3://bucket/prefix."
                    maxLength: 512
                    minLength: 1
                    type: string
                  endpoint:
                    description: "The URL of the S3 server. Omitted: Amazon's."
                    maxLength: 512
                    type: string
                  podTemplate:
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    description: "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field."
                    type: object
                  region:
                    description: "The bucket's region. Omitted: looked up at Amazon, and us-east-1 elsewhere."
                    maxLength: 64
                    type: string
                  resources:
                    description: "The resources of the container named backup. Default: a request of 100m CPU, and 512Mi as request and limit."
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              type: string
                            request:
                              type: string
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE]|[eE][0-9]+)?$"
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE]|[eE][0-9]+)?$"
                        type: object
                    type: object
                required:
                - destination
                type: object
              sourceClusterId:
                description: "The id of the cluster whose backup is read, as kubectl castellan backups lists it. Needed only if several fit."
                maxLength: 64
                minLength: 1
                type: string
              topics:
                description: The topics to restore.
                items:
                  properties:
                    as:
                      description: "The name to restore it under. Omitted: its own."
                      maxLength: 249
                      minLength: 1
                      type: string
                    name:
                      description: "Its name in the backup, or a glob. A glob brings back no deleted topic."
                      maxLength: 249
                      minLength: 1
                      type: string
                    topicId:
                      description: "Chooses among topics that had the same name, as kubectl castellan backups lists them."
                      maxLength: 64
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 1000
                minItems: 1
                type: array
              until:
                description: "The time to restore to, such as 2030-01-01T12:00:00Z. Omitted: everything."
                maxLength: 64
                type: string
            required:
            - topics
            type: object
            x-kubernetes-validations:
            - message: spec.cluster cannot change. Create another KafkaRestore.
              rule: has(self.cluster) == has(oldSelf.cluster) && (!has(self.cluster) || self.cluster == oldSelf.cluster)
            - message: spec.topics cannot change. Create another KafkaRestore.
              rule: has(self.topics) == has(oldSelf.topics) && (!has(self.topics) || self.topics == oldSelf.topics)
            - message: spec.until cannot change. Create another KafkaRestore.
              rule: has(self.until) == has(oldSelf.until) && (!has(self.until) || self.until == oldSelf.until)
            - message: spec.groups cannot change. Create another KafkaRestore.
              rule: has(self.groups) == has(oldSelf.groups) && (!has(self.groups) || self.groups == oldSelf.groups)
            - message: spec.sourceClusterId cannot change. Create another KafkaRestore.
              rule: has(self.sourceClusterId) == has(oldSelf.sourceClusterId) && (!has(self.sourceClusterId) || self.sourceClusterId == oldSelf.sourceClusterId)
          status:
            properties:
              cluster:
                description: The KafkaCluster that the restore is bound to.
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
                description: "Ready, with the reason Completed once it is verified; until then also Reconciling or Stalled."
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
              gaps:
                description: Records that Kafka removed before they were backed up; at most 100.
                items:
                  properties:
                    from:
                      description: The first offset that is missing.
                      type: integer
                    partition:
                      description: The partition.
                      type: integer
                    to:
                      description: The offset after the last one that is missing.
                      type: integer
                    topic:
                      description: The topic.
                      type: string
                  type: object
                type: array
              groups:
                description: "The groups that had offsets on the topics, those that were not moved first; at most 100."
                items:
                  properties:
                    message:
                      description: Why they were not.
                      type: string
                    name:
                      description: The group's id.
                      type: string
                    partitions:
                      description: The partitions that it had offsets on.
                      type: integer
                    restored:
                      description: Whether its offsets were set.
                      type: boolean
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              percent:
                description: "The progress, from 0 to 100."
                type: integer
              point:
                description: "Names the backup's checkpoints that were chosen, so that a restarted restore reads the same records."
                type: string
              records:
                description: The records restored so far.
                type: integer
              restoredUntil:
                description: The time to which the topics are brought back.
                type: string
              topics:
                description: The topics that are restored; at most 100.
                items:
                  properties:
                    name:
                      description: Its name in the backup.
                      type: string
                    target:
                      description: The topic that gets the records.
                      type: string
                    topicId:
                      description: Its id in the backup.
                      type: string
                  type: object
                type: array
              verified:
                description: true once every record is written and verified.
                type: boolean
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: spec is missing. Name what to restore in spec.topics.
          rule: has(self.spec)
    served: true
    storage: true
    subresources:
      status: {}

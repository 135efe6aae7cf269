# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaconnects.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaConnect
    categories:
    - castellan
    plural: kafkaconnects
    shortNames:
    - ckconnect
    singular: kafkaconnect
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.cluster.name
      name: Cluster
      priority: 0
      type: string
    - jsonPath: .status.readyReplicas
      name: Workers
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
        description: "A group of Kafka Connect workers, which run KafkaConnectors."
        properties:
          spec:
            properties:
              access:
                description: "What the connectors may do in Kafka, as in a KafkaUser. The workers' own topics and groups need no entry."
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
                maxItems: 490
                type: array
              clientSecret:
                description: "For an external cluster: a Secret in this namespace with the workers' login. Default, in the cluster's own namespace: its clientSecret."
                maxLength: 253
                minLength: 1
                type: string
              cluster:
                description: "The KafkaCluster that the workers use. Default: the only one in this namespace. Bound once."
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
                description: "Worker settings, typed as leniently as topic settings. Those that the operator owns are refused."
                maxProperties: 200
                type: object
              grantSinkGroups:
                description: "Whether the workers may read and delete every sink connector's group, connect-*. With false, name each in access. Default: true."
                type: boolean
              image:
                description: "The workers' image. Omitted: the one released with the operator."
                maxLength: 1000
                minLength: 1
                type: string
              listener:
                description: "The listener that the workers use. Default: an internal one, preferably with a login and TLS."
                maxLength: 15
                type: string
              logging:
                additionalProperties:
                  type: string
                description: Log levels by logger name. A change restarts the workers.
                maxProperties: 200
                type: object
              offsetStorageTopic:
                description: "The topic of the source connectors' offsets, to take over another Connect's. Default: NAME-connect-offsets. Cannot change."
                maxLength: 249
                minLength: 1
                pattern: "^[a-zA-Z0-9._-]+$"
                type: string
              plugins:
                description: "Connectors, converters and transformations to install."
                items:
                  properties:
                    image:
                      description: "In place of url: an image that holds its jars. It needs no shell."
                      maxLength: 1000
                      minLength: 1
                      type: string
                    name:
                      description: The name of its folder.
                      maxLength: 50
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    path:
                      description: "The image's directory that holds the jars. Default: /."
                      maxLength: 500
                      pattern: "^/[A-Za-z0-9._/-]*$"
                      type: string
                    sha256:
                      description: "The download's SHA-256, as sha256sum prints it."
                      maxLength: 64
                      pattern: "^[0-9a-fA-F]{64}$"
                      type: string
                    url:
                      description: "Where each worker downloads it: a tar.gz, zip or jar."
                      maxLength: 2000
                      pattern: "^https?://[^ ]+$"
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: "An entry of spec.plugins needs either url and sha256, or image."
                    rule: has(self.url) != has(self.image) && has(self.url) == has(self.sha256)
                  - message: "An entry of spec.plugins has a path, which is only for an image. Remove it."
                    rule: '!has(self.path) || has(self.image)'
                maxItems: 32
                type: array
              podTemplate:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field."
                type: object
              replicas:
                default: 1
                description: "The number of workers. Default: 1."
                maximum: 1000
                minimum: 0
                type: integer
              resources:
                description: "The Connect container's resources. Default: requests of 250m CPU and 1Gi. The heap follows the memory limit."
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
            type: object
            x-kubernetes-validations:
            - message: spec.plugins has two plugins of one name. Rename one of them.
              rule: "!has(self.plugins) || self.plugins.all(p, self.plugins.exists_one(o, o.name == p.name))"
          status:
            properties:
              cluster:
                description: The KafkaCluster that the workers are bound to.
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
              connectorPlugins:
                description: The connector classes that are installed.
                items:
                  properties:
                    class:
                      description: What a KafkaConnector's spec.class names.
                      type: string
                    type:
                      description: source or sink.
                      type: string
                    version:
                      description: The version that it reports.
                      type: string
                  type: object
                type: array
              groupId:
                description: "The workers' group, which begins the names of their topics."
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              principal:
                description: "The workers' name in Kafka, where the operator made their login."
                type: string
              readyReplicas:
                description: The workers that have joined their group and serve.
                type: integer
              replicas:
                description: The workers' pods.
                type: integer
              selector:
                description: "The label selector of those pods, for autoscalers."
                type: string
              sinkGroupPrefix:
                description: "A sink connector's consumer group is this, and then its name."
                type: string
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: "metadata.name goes into the names of Services and pods. Use up to 44 lower-case letters, digits and '-', and start with a letter."
          rule: "size(self.metadata.name) <= 44 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')"
        - message: "spec.offsetStorageTopic cannot change, since source connectors would start over. Create another KafkaConnect."
          rule: "(has(self.spec) && has(self.spec.offsetStorageTopic) ? self.spec.offsetStorageTopic : '') == (has(oldSelf.spec) && has(oldSelf.spec.offsetStorageTopic) ? oldSelf.spec.offsetStorageTopic : '')"
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}

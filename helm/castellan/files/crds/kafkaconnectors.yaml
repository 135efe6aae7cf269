# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaconnectors.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaConnector
    categories:
    - castellan
    plural: kafkaconnectors
    shortNames:
    - ckctr
    singular: kafkaconnector
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.connect
      name: Connect
      priority: 0
      type: string
    - jsonPath: .status.type
      name: Type
      priority: 0
      type: string
    - jsonPath: .status.state
      name: State
      priority: 0
      type: string
    - jsonPath: .status.runningTasks
      name: Tasks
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
    - jsonPath: .spec.class
      name: Class
      priority: 1
      type: string
    - jsonPath: ".status.conditions[?(@.type=='Ready')].message"
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: "A connector that a KafkaConnect runs, under this resource's name. Deleting it keeps its offsets."
        properties:
          spec:
            properties:
              class:
                description: The connector's class. The KafkaConnect's status lists those installed.
                maxLength: 500
                minLength: 1
                type: string
              config:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: "The connector's settings. Values may be strings, numbers, booleans or lists."
                maxProperties: 1000
                type: object
              configFrom:
                description: Settings whose values are in Secrets. A changed value restarts the connector.
                items:
                  properties:
                    key:
                      description: The setting's name.
                      maxLength: 249
                      minLength: 1
                      type: string
                    secret:
                      description: A Secret in this namespace.
                      maxLength: 253
                      minLength: 1
                      type: string
                    secretKey:
                      description: The key of that Secret that holds the value.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - key
                  - secret
                  - secretKey
                  type: object
                maxItems: 100
                type: array
              connect:
                description: "The KafkaConnect in this namespace that runs it. Default: the only one. Bound once, because the offsets are kept there."
                maxLength: 253
                minLength: 1
                type: string
              state:
                description: "running (default); paused, which keeps its tasks idle; or stopped, which shuts them down."
                enum:
                - paused
                - running
                - stopped
                type: string
              tasksMax:
                description: "The most tasks that it may run. Default: 1."
                minimum: 1
                type: integer
                maximum: 2147483647
            required:
            - class
            type: object
          status:
            properties:
              cluster:
                description: That KafkaConnect's KafkaCluster.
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
              configErrors:
                description: "The settings that were refused, and why."
                items:
                  properties:
                    field:
                      description: "The field, such as spec.config[topics]."
                      type: string
                    message:
                      description: What is wrong with it.
                      type: string
                  type: object
                type: array
              connect:
                description: The KafkaConnect that the connector is bound to.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              offsetsReset:
                description: The answer to the annotation castellan.dev/reset-offsets.
                properties:
                  error:
                    description: Why the offsets were not reset. Absent if they were.
                    type: string
                  request:
                    description: The annotation's value.
                    type: string
                type: object
              restarts:
                description: The restarts after failures. Absent once it has run for ten minutes.
                properties:
                  count:
                    description: How many there have been in a row.
                    type: integer
                  last:
                    description: When the last one was.
                    type: string
                type: object
              runningTasks:
                description: "How many of its tasks run, such as 2/3."
                type: string
              state:
                description: "RUNNING, PAUSED, STOPPED, FAILED, RESTARTING or UNASSIGNED."
                type: string
              tasks:
                description: "Its tasks; at most 100, failed ones first."
                items:
                  properties:
                    cause:
                      description: Why it failed.
                      type: string
                    id:
                      description: The task's number.
                      type: integer
                    state:
                      description: "RUNNING, PAUSED, FAILED, RESTARTING or UNASSIGNED."
                      type: string
                    worker:
                      description: The pod that runs it.
                      type: string
                  type: object
                type: array
              topics:
                description: "The topics that it has read or written; at most 1,000."
                items:
                  type: string
                type: array
              type:
                description: source or sink.
                type: string
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: spec is missing. Give spec.class.
          rule: has(self.spec)
    served: true
    storage: true
    subresources:
      status: {}

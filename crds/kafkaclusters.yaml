# Generated from the Java type by: ./mvnw test -pl crds -Dupdate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaclusters.castellan.dev
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: castellan.dev
  names:
    kind: KafkaCluster
    categories:
    - castellan
    plural: kafkaclusters
    shortNames:
    - ckc
    singular: kafkacluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      priority: 0
      type: string
    - jsonPath: .status.activeController
      name: Controller
      priority: 0
      type: integer
    - jsonPath: .status.topics.managed
      name: Topics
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
        description: "An Apache Kafka cluster that Castellan runs, or an external one whose topics and users it manages."
        properties:
          spec:
            properties:
              authorization:
                description: "none: every client may do everything. acl: whatever no KafkaUser allows is denied. Default: acl once any listener authenticates."
                enum:
                - acl
                - none
                type: string
              backup:
                description: A continuous copy of every topic in S3. Off when omitted.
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
                  exclude:
                    description: Globs of the topics that are not backed up.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  maxLag:
                    description: "How far behind the backup may be before BackedUp is False. Default: 1m."
                    maxLength: 32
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
                  retention:
                    description: "How far back a restore can go. Default: 30d. Shortening it needs approval."
                    maxLength: 32
                    type: string
                  workers:
                    description: "The number of pods that share the partitions. Default: 1."
                    maximum: 100
                    minimum: 1
                    type: integer
                required:
                - destination
                type: object
              certificates:
                description: How long certificates last.
                properties:
                  caOverlap:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "How long users' certificates from a replaced CA are still accepted. Default: the same as validity."
                    x-kubernetes-int-or-string: true
                  caValidity:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Of a CA, from its next replacement on. Default: 3650d."
                    x-kubernetes-int-or-string: true
                  validity:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Of the nodes', listeners' and users' certificates. Default: 365d."
                    x-kubernetes-int-or-string: true
                type: object
              config:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: "Broker settings, typed as leniently as topic settings. Those that the operator owns are refused."
                maxProperties: 500
                type: object
              configFrom:
                description: Broker settings whose values are in Secrets. A changed value restarts the nodes.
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
              external:
                description: "In place of pools: a Kafka that someone else runs."
                properties:
                  bootstrapServers:
                    description: "Its addresses, as host:port, separated by commas."
                    minLength: 1
                    type: string
                  clientSecret:
                    description: A Secret in this namespace with connection settings and PEM files.
                    type: string
                  scramListener:
                    description: "Where KafkaUsers log in, for their Secrets. Default: as the operator connects."
                    properties:
                      bootstrapServers:
                        description: "Its addresses, as host:port, separated by commas."
                        minLength: 1
                        type: string
                      tls:
                        description: "Whether connections are encrypted. Default: true."
                        type: boolean
                    required:
                    - bootstrapServers
                    type: object
                required:
                - bootstrapServers
                type: object
              image:
                description: "The broker image. Omitted: the chart's registry and the version decide."
                type: string
              listeners:
                description: "How clients connect. Default: plain, on port 9092, for this namespace and the tenants."
                items:
                  properties:
                    advertisedHost:
                      description: "The host that clients are told to use, and that of a broker's route; {nodeId} stands for the broker's id."
                      type: string
                    advertisedPort:
                      description: "The port that clients are told to use with the brokers' hosts and bootstrapHost. Default: 443 for tlsroute, route and ingress, otherwise the Service's."
                      maximum: 65535
                      minimum: 1
                      type: integer
                    allowFrom:
                      description: "Who may connect, as NetworkPolicy peers. A load balancer admits only its ipBlocks. Behind a route, name the proxy's pods. Omitted: everyone."
                      items:
                        properties:
                          ipBlock:
                            properties:
                              cidr:
                                type: string
                              except:
                                items:
                                  type: string
                                type: array
                            type: object
                          namespaceSelector:
                            properties:
                              matchExpressions:
                                items:
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    values:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                          podSelector:
                            properties:
                              matchExpressions:
                                items:
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    values:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                        type: object
                      maxItems: 100
                      type: array
                    authentication:
                      description: "none, scram-sha-512, mtls or oauth. Required unless the type is internal; there the default is none."
                      enum:
                      - mtls
                      - none
                      - oauth
                      - scram-sha-512
                      type: string
                    bootstrapAnnotations:
                      additionalProperties:
                        type: string
                      description: "Further annotations for the bootstrap route or, on a type without routes, the bootstrap Service."
                      type: object
                    bootstrapHost:
                      description: "The host for clients' bootstrap.servers, in place of the Service's own, and that of the bootstrap route."
                      type: string
                    bootstrapLabels:
                      additionalProperties:
                        type: string
                      description: Further labels for it.
                      type: object
                    brokers:
                      description: What differs for single brokers.
                      items:
                        properties:
                          advertisedHost:
                            description: In place of the listener's advertisedHost.
                            type: string
                          advertisedPort:
                            description: In place of the listener's advertisedPort.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          annotations:
                            additionalProperties:
                              type: string
                            description: "Further annotations for its route or, on a type without routes, its Service."
                            type: object
                          id:
                            description: The broker's node id.
                            minimum: 0
                            type: integer
                            maximum: 2147483647
                          labels:
                            additionalProperties:
                              type: string
                            description: Further labels for it.
                            type: object
                          loadBalancerIP:
                            description: The address to ask of its load balancer.
                            type: string
                          nodePort:
                            description: "The node port of its Service. Omitted: Kubernetes chooses."
                            maximum: 65535
                            minimum: 1
                            type: integer
                        required:
                        - id
                        type: object
                      maxItems: 1000
                      type: array
                    certificateNames:
                      description: Further DNS names or IP addresses for the listener's certificate.
                      items:
                        type: string
                      maxItems: 100
                      type: array
                    certificateSecret:
                      description: A Secret with tls.crt and tls.key to serve in place of the operator's certificate.
                      type: string
                    className:
                      description: "The ingressClassName of an ingress listener, or the loadBalancerClass of a loadbalancer listener."
                      type: string
                    clientCaSecret:
                      description: A Secret whose ca.crt signs client certificates that mtls accepts besides KafkaUsers'.
                      type: string
                    externalTrafficPolicy:
                      description: "Local keeps the clients' addresses; Cluster lets every Kubernetes node forward. Default: Local, but Cluster for a nodeport listener with advertisedHost or bootstrapHost and no allowFrom."
                      enum:
                      - Cluster
                      - Local
                      type: string
                    loadBalancerIP:
                      description: The address to ask of the bootstrap Service's load balancer.
                      type: string
                    name:
                      description: The listener's name.
                      maxLength: 15
                      pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    nodeAddressType:
                      description: "Which address of its Kubernetes node a broker advertises on a nodeport listener without advertisedHost. Default: InternalIP, the pod's hostIP, which is private on most clouds."
                      enum:
                      - ExternalIP
                      - InternalIP
                      type: string
                    nodePort:
                      description: "The node port of the bootstrap Service. Omitted: Kubernetes chooses."
                      maximum: 65535
                      minimum: 1
                      type: integer
                    oauth:
                      description: Whose tokens a listener with the authentication oauth accepts.
                      properties:
                        audience:
                          description: What a token's aud claim must contain.
                          type: string
                        caSecret:
                          description: "A Secret whose ca.crt signs the provider's certificate. Default: the public CAs."
                          type: string
                        issuer:
                          description: "The provider's URL, exactly as in its tokens' iss claim."
                          type: string
                        jwksUrl:
                          description: "The URL of the provider's keys. Default: the jwks_uri that the issuer announces."
                          type: string
                        principalClaim:
                          description: "The claim that names the client in ACLs. Default: sub."
                          type: string
                      required:
                      - audience
                      - issuer
                      type: object
                    parentRefs:
                      description: The Gateways to which a tlsroute listener's TLSRoutes attach.
                      items:
                        properties:
                          group:
                            description: "Default: gateway.networking.k8s.io."
                            type: string
                          kind:
                            description: "Default: Gateway."
                            type: string
                          name:
                            description: The Gateway's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            description: "Its namespace. Default: the cluster's."
                            type: string
                          port:
                            description: The port of its listeners. It is also the default of advertisedPort.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          sectionName:
                            description: The name of one of its listeners.
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                    port:
                      description: "Its port, on the pods and on the Service CLUSTER-bootstrap."
                      maximum: 65535
                      minimum: 1024
                      type: integer
                    routeAnnotations:
                      additionalProperties:
                        type: string
                      description: "Annotations for the listener's TLSRoutes, Routes or Ingresses, with {nodeId} as in serviceAnnotations."
                      type: object
                    routeLabels:
                      additionalProperties:
                        type: string
                      description: "Labels for them, likewise."
                      type: object
                    serviceAnnotations:
                      additionalProperties:
                        type: string
                      description: "Annotations for the listener's Services. {nodeId} stands for the broker's id, or for \"bootstrap\"."
                      type: object
                    serviceLabels:
                      additionalProperties:
                        type: string
                      description: "Labels for the listener's Services, with {nodeId} as in serviceAnnotations."
                      type: object
                    tls:
                      description: "Whether connections are encrypted. Required unless the type is internal; there the default is false, but true for mtls and oauth."
                      type: boolean
                    type:
                      description: "internal (default), cluster-ip, nodeport, loadbalancer, or through a proxy that passes TLS on: tlsroute (Gateway API), route (OpenShift) or ingress."
                      enum:
                      - cluster-ip
                      - ingress
                      - internal
                      - loadbalancer
                      - nodeport
                      - route
                      - tlsroute
                      type: string
                  required:
                  - name
                  - port
                  type: object
                maxItems: 16
                type: array
              logging:
                additionalProperties:
                  type: string
                description: "Log levels by logger name, applied without a restart."
                maxProperties: 200
                type: object
              maintenanceWindow:
                description: "When pods may restart for a new operator or a renewed certificate. Omitted: at any time."
                properties:
                  days:
                    description: "The days on which it opens, such as [Sat, Sun]. Omitted: every day."
                    items:
                      type: string
                    maxItems: 7
                    type: array
                  duration:
                    description: "How long it stays open, from 5m to 7d. It may pass midnight."
                    maxLength: 32
                    type: string
                  start:
                    description: "The time of day at which it opens, quoted, such as \"22:00\"."
                    maxLength: 32
                    type: string
                  timeZone:
                    description: "The time zone of start, such as Europe/Berlin. Default: UTC."
                    maxLength: 64
                    type: string
                required:
                - duration
                - start
                type: object
              metadataVersion:
                description: "The metadata version, quoted, such as \"4.4\". Omitted: fixed at creation. Once it is raised, Kafka cannot be downgraded below it."
                maxLength: 32
                type: string
              metricsAllowFrom:
                description: "Who may read the nodes' metrics, as NetworkPolicy peers. Omitted: everyone, but on a cluster with tenants the metrics then name no topics."
                items:
                  properties:
                    ipBlock:
                      properties:
                        cidr:
                          type: string
                        except:
                          items:
                            type: string
                          type: array
                      type: object
                    namespaceSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    podSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                  type: object
                maxItems: 100
                type: array
              pools:
                description: The groups of like nodes. Each becomes one StatefulSet.
                items:
                  properties:
                    firstNodeId:
                      description: "The node id of the first pod. Omitted: the next free thousand. Fixed at creation."
                      maximum: 2000000000
                      minimum: 0
                      type: integer
                    name:
                      description: "The pool's name. Its pods are CLUSTER-POOL-0, CLUSTER-POOL-1 and so on."
                      maxLength: 50
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    podTemplate:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field."
                      type: object
                    replicas:
                      description: The number of nodes.
                      maximum: 1000
                      minimum: 0
                      type: integer
                    resources:
                      description: "The Kafka container's resources. Default: requests of 250m CPU and 1Gi. The heap follows the memory limit, which must be at least 768Mi for a new pool."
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
                    roles:
                      description: "controller, broker or both. Cannot change."
                      items:
                        enum:
                        - broker
                        - controller
                        type: string
                      maxItems: 2
                      minItems: 1
                      type: array
                    storage:
                      description: Each node's volume.
                      properties:
                        className:
                          description: "The StorageClass. Omitted: the default one."
                          type: string
                        ephemeral:
                          description: true keeps the data only as long as the pod. For tests.
                          type: boolean
                        reclaimPolicy:
                          description: "Retain (default): a volume outlives its claim. Delete: it goes with its claim, as the StorageClass would have it."
                          enum:
                          - Delete
                          - Retain
                          type: string
                        size:
                          anyOf:
                          - type: integer
                          - type: string
                          description: "Default: 10Gi. Can grow but not shrink."
                          x-kubernetes-int-or-string: true
                      type: object
                  required:
                  - name
                  - replicas
                  - roles
                  type: object
                maxItems: 32
                type: array
              rack:
                description: Rack awareness. Off when omitted.
                properties:
                  topologyKey:
                    description: "The node label whose value is the rack, such as topology.kubernetes.io/zone."
                    type: string
                required:
                - topologyKey
                type: object
              reassignment:
                description: How replicas are moved.
                properties:
                  throttle:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Bytes per broker, per second, or none. Default: 50MiB."
                    x-kubernetes-int-or-string: true
                type: object
              superUsers:
                description: "Principals that ACLs do not bind, without User:. A certificate counts by its common name. The guard binds them. A change restarts the nodes. With spec.external it only keeps these names from tenants."
                items:
                  type: string
                maxItems: 100
                type: array
              tenants:
                description: "The other namespaces that may use the cluster. Omitted: none."
                items:
                  properties:
                    ephemeral:
                      description: "true, for previews: topics go with their namespace, with no hold or grace period."
                      type: boolean
                    maxPartitions:
                      description: "The most partitions per namespace. Omitted: no limit."
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    namespaceSelector:
                      description: The namespaces that this rule admits.
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    prefix:
                      description: "What their topics, groups and transactional ids must start with. Default: \"{namespace}.\"."
                      type: string
                  required:
                  - namespaceSelector
                  type: object
                maxItems: 100
                type: array
              topics:
                description: How topics are kept from accidental deletion.
                properties:
                  gracePeriod:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "A deleted topic that holds records is closed to clients and kept this long. Default: 24h."
                    x-kubernetes-int-or-string: true
                  ignore:
                    description: "Globs of topics that applications own: never imported, tombstoned or reported."
                    items:
                      type: string
                    type: array
                  inUseIgnore:
                    description: "Clients that never count as use: mirrors, backups, UIs."
                    properties:
                      clientIds:
                        description: Globs of client ids.
                        items:
                          type: string
                        type: array
                      groups:
                        description: Globs of group ids.
                        items:
                          type: string
                        type: array
                      principals:
                        description: Globs of principals.
                        items:
                          type: string
                        type: array
                    type: object
                  inUseWindow:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "A read or write this recent counts as use, and holds a deletion. Default: 5m."
                    x-kubernetes-int-or-string: true
                  massDeletion:
                    description: When deletions are so many that a person must approve them.
                    properties:
                      limit:
                        description: "More deletions than this within the window are all held. Default: 10."
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      window:
                        anyOf:
                        - type: integer
                        - type: string
                        description: "Default: 10m."
                        x-kubernetes-int-or-string: true
                    type: object
                  protectManaged:
                    description: "Only the operator may delete a topic that a KafkaTopic manages, or discard its records. Default: true."
                    type: boolean
                  tombstoneTtl:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "How long clients cannot create a deleted name again. Default: until it is released, if a KafkaTopic managed it; else 7d."
                    x-kubernetes-int-or-string: true
                type: object
              version:
                description: "The Kafka version. Omitted: fixed at creation, so a new operator never upgrades Kafka unasked."
                maxLength: 32
                type: string
            type: object
            x-kubernetes-validations:
            - message: Give exactly one of spec.pools and spec.external.
              rule: has(self.pools) != has(self.external)
            - message: A cluster cannot change between spec.pools and spec.external. Create another KafkaCluster.
              rule: has(self.external) == has(oldSelf.external)
            - message: spec.pools has no controller. Give the controller role to a pool with at least one replica.
              rule: "!has(self.pools) || self.pools.exists(p, p.replicas > 0 && 'controller' in p.roles)"
            - message: spec.pools has no broker. Give the broker role to a pool with at least one replica.
              rule: "!has(self.pools) || self.pools.exists(p, p.replicas > 0 && 'broker' in p.roles)"
            - message: spec.pools has two pools of one name. Rename one of them.
              rule: "!has(self.pools) || self.pools.all(p, self.pools.exists_one(o, o.name == p.name))"
          status:
            properties:
              activeController:
                description: The node id of the quorum's leader.
                type: integer
              backup:
                description: How far the backup is; present with spec.backup.
                properties:
                  destination:
                    description: Where the workers write.
                    type: string
                  gaps:
                    description: Records that Kafka removed before they were copied; a bounded list.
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
                  recoverableUntil:
                    description: "Every record written before this time is in the store, apart from the gaps."
                    type: string
                type: object
              clusterId:
                description: Kafka's id of the cluster.
                type: string
              conditions:
                description: "Ready, plus Reconciling or Stalled while it is not, BackedUp, DiskPressure, HighlyAvailable and VolumesUnprotected."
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
              hold:
                description: Present while a mass deletion waits for a person.
                properties:
                  id:
                    description: The value for the annotation castellan.dev/delete-held or castellan.dev/keep-held.
                    type: string
                  topics:
                    description: The topics that are held.
                    items:
                      type: string
                    type: array
                type: object
              limitations:
                description: "What cannot be promised on this cluster, such as an external one without the guard."
                items:
                  type: string
                type: array
              listeners:
                description: Where clients connect.
                items:
                  properties:
                    bootstrapServers:
                      description: The value for a client's bootstrap.servers.
                      type: string
                    caSecret:
                      description: "The Secret whose ca.crt clients trust, for a listener with TLS."
                      type: string
                    name:
                      description: The listener's name.
                      type: string
                  type: object
                type: array
              metadataVersion:
                description: The metadata version in force.
                type: string
              nodes:
                description: The cluster's nodes.
                items:
                  properties:
                    id:
                      description: The node id.
                      type: integer
                    pod:
                      description: Its pod; absent on an external cluster.
                      type: string
                    rack:
                      description: Its rack.
                      type: string
                    ready:
                      description: Whether it serves.
                      type: boolean
                    roles:
                      description: "controller, broker or both."
                      items:
                        enum:
                        - broker
                        - controller
                        type: string
                      type: array
                    voter:
                      description: Whether it votes in the metadata quorum.
                      type: boolean
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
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
              pendingRestart:
                description: Present while pods wait for spec.maintenanceWindow to restart.
                properties:
                  nextWindow:
                    description: "When the window next opens, in UTC; absent while it is invalid."
                    type: string
                  pods:
                    description: The pods of nodes and backup workers that wait.
                    items:
                      type: string
                    type: array
                type: object
              tombstones:
                description: Recently deleted topics; a bounded list.
                items:
                  properties:
                    blockedClients:
                      description: Clients that would have brought it back.
                      items:
                        properties:
                          address:
                            description: Its address.
                            type: string
                          clientId:
                            description: Its client id.
                            type: string
                          pod:
                            description: "Its pod, as namespace/name, when the address is a pod's."
                            type: string
                        type: object
                      type: array
                    deletedAt:
                      description: When it was deleted.
                      type: string
                    message:
                      description: What the backup lacks.
                      type: string
                    purgeAt:
                      description: When its records go; present while it can still be restored.
                      type: string
                    reappearedAt:
                      description: "On an external cluster: when the name was seen to exist again."
                      type: string
                    reason:
                      description: "WaitingForBackup, while that keeps it from being purged."
                      type: string
                    topic:
                      description: Its name.
                      type: string
                  type: object
                type: array
              topics:
                description: "The cluster's topics, counted."
                properties:
                  managed:
                    description: Topics that a KafkaTopic manages.
                    type: integer
                  offlinePartitions:
                    description: Partitions with no leader.
                    type: integer
                  underReplicatedPartitions:
                    description: Partitions with a replica out of sync.
                    type: integer
                  unmanaged:
                    description: "Other topics, apart from internal and ignored ones."
                    type: integer
                type: object
              version:
                description: The Kafka version that every node runs.
                type: string
            type: object
            default:
              observedGeneration: 0
        type: object
        x-kubernetes-validations:
        - message: "spec is missing. Give spec.pools, or spec.external for a Kafka that someone else runs."
          rule: has(self.spec)
        - message: "metadata.name becomes part of Service names, so it must start with a letter and hold only lower-case letters, digits and '-'. Choose another name."
          rule: "self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')"
        - message: "metadata.name and a name in spec.pools are too long: together they name a StatefulSet, which may have 52 characters. Shorten one of them."
          rule: "!has(self.spec) || !has(self.spec.pools) || self.spec.pools.all(p, size(self.metadata.name) + size(p.name) <= 51)"
    served: true
    storage: true
    subresources:
      status: {}

# Rendered from the Helm chart by manifests/render --crds. Apply it before install.yaml, and keep it when you uninstall:
# deleting a CRD deletes every resource of its kind, which stops every Kafka cluster.
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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
---
# Source: castellan/templates/crds.yaml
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

groups:
  - name: castellan
    rules:
      - alert: CastellanOperatorDown
        expr: absent(castellan_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Castellan operator is leading, so no change is applied. Kafka keeps running.
      - alert: CastellanTopicsStalled
        expr: sum by (namespace, cluster, reason) (castellan_topics{reason=~"InvalidSpec|PartitionsCannotShrink|NameConflict|NotAllowed|AdoptionNeedsApproval|DeletionDisabled"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: KafkaTopics of {{ $labels.namespace }}/{{ $labels.cluster }} wait for a person, with {{ $labels.reason }}.
      - alert: CastellanTopicLost
        expr: sum by (namespace, cluster) (castellan_topics{reason="TopicLost"}) > 0
        labels: {severity: critical}
        annotations:
          summary: A managed topic of {{ $labels.namespace }}/{{ $labels.cluster }} was deleted outside Castellan.
      - alert: CastellanClusterUnavailable
        expr: sum by (namespace, cluster) (castellan_topics{reason="ClusterUnavailable"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The operator cannot reach {{ $labels.namespace }}/{{ $labels.cluster }}.
      - alert: CastellanDeletionsHeld
        expr: max by (namespace, cluster) (castellan_deletions_held) > 0
        labels: {severity: warning}
        annotations:
          summary: The deletion of {{ $value }} topics of {{ $labels.namespace }}/{{ $labels.cluster }} is held until a person answers.
      - alert: CastellanResurrectionBlocked
        expr: sum by (namespace, cluster) (increase(castellan_resurrections_blocked_total[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: A client of {{ $labels.namespace }}/{{ $labels.cluster }} still asks for a deleted topic.
      - alert: CastellanCertificateExpiring
        expr: min by (namespace, cluster, certificate) (castellan_certificate_expiry_seconds) - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The certificate {{ $labels.certificate }} of {{ $labels.namespace }}/{{ $labels.cluster }} expires within a week.
      - alert: CastellanBackupBehind
        expr: max by (namespace, cluster) (castellan_backup_lag_seconds - castellan_backup_max_lag_seconds) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The backup of {{ $labels.namespace }}/{{ $labels.cluster }} is further behind than its maxLag.
      - alert: CastellanBackupGap
        expr: max by (namespace, cluster) (castellan_backup_gap_offsets) > 0
        labels: {severity: warning}
        annotations:
          summary: The backup of {{ $labels.namespace }}/{{ $labels.cluster }} lacks records that Kafka removed before they were copied.
      - alert: CastellanUnreadRecordsExpiring
        expr: sum by (namespace, cluster, group) (castellan_group_expiring_records) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Retention is about to remove {{ $value }} records that the group {{ $labels.group }} of {{ $labels.namespace }}/{{ $labels.cluster }} has not read.
      - alert: CastellanUnreadRecordsLost
        expr: sum by (namespace, cluster, group) (castellan_group_lost_records) > 0
        labels: {severity: warning}
        annotations:
          summary: Kafka removed {{ $value }} records before the group {{ $labels.group }} of {{ $labels.namespace }}/{{ $labels.cluster }} read them.
  - name: kafka
    rules:
      - alert: KafkaNodeDown
        expr: up{castellan_role="node"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The Kafka node {{ $labels.namespace }}/{{ $labels.pod }} does not answer.
      - alert: KafkaNoActiveController
        expr: sum by (namespace, cluster) (kafka_controller_active) < 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The quorum of {{ $labels.namespace }}/{{ $labels.cluster }} has no leader.
      - alert: KafkaPartitionsOffline
        expr: max by (namespace, cluster) (kafka_controller_offline_partitions) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: In {{ $labels.namespace }}/{{ $labels.cluster }}, {{ $value }} partitions have no leader.
      - alert: KafkaPartitionsUnderMinIsr
        expr: sum by (namespace, cluster) (kafka_broker_under_min_isr_partitions) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: In {{ $labels.namespace }}/{{ $labels.cluster }}, {{ $value }} partitions refuse acks=all writes.
      - alert: KafkaPartitionsUnderReplicated
        expr: sum by (namespace, cluster) (kafka_broker_under_replicated_partitions) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: In {{ $labels.namespace }}/{{ $labels.cluster }}, {{ $value }} partitions have a replica out of sync.
      - alert: KafkaVolumeFilling
        expr: kafka_volume_available_bytes / kafka_volume_capacity_bytes < 0.15
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The volume of {{ $labels.namespace }}/{{ $labels.pod }} is over 85% full.
      - alert: KafkaOAuthProviderFailing
        expr: max by (namespace, cluster) (kafka_oauth_failing_providers) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A broker of {{ $labels.namespace }}/{{ $labels.cluster }} cannot read an OAuth provider's keys. After a restart or a key rotation, its OAuth clients cannot log in.

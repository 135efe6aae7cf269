# For promtool test rules. A case with no exp_alerts expects silence.
rule_files: [../../../../../helm/castellan/files/monitoring/rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'castellan_leader{pod="a"}', values: '1x10 0x20'}
      - {series: 'castellan_leader{pod="b"}', values: '0x30'}
    alert_rule_test:
      - {alertname: CastellanOperatorDown, eval_time: 14m}
      - alertname: CastellanOperatorDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 'No Castellan operator is leading, so no change is applied. Kafka keeps running.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_topics{namespace="kafka",cluster="main",reason="InvalidSpec"}', values: '2x40'}
      - {series: 'castellan_topics{namespace="kafka",cluster="main",reason="InSync"}', values: '9x40'}
    alert_rule_test:
      - {alertname: CastellanTopicsStalled, eval_time: 20m}
      - alertname: CastellanTopicsStalled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, reason: InvalidSpec}
            exp_annotations: {summary: 'KafkaTopics of kafka/main wait for a person, with InvalidSpec.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_topics{namespace="kafka",cluster="main",reason="TopicLost"}', values: '0x5 1x5'}
    alert_rule_test:
      - {alertname: CastellanTopicLost, eval_time: 4m}
      - alertname: CastellanTopicLost
        eval_time: 7m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'A managed topic of kafka/main was deleted outside Castellan.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_topics{namespace="kafka",cluster="main",reason="ClusterUnavailable"}', values: '3x20'}
    alert_rule_test:
      - {alertname: CastellanClusterUnavailable, eval_time: 5m}
      - alertname: CastellanClusterUnavailable
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'The operator cannot reach kafka/main.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_deletions_held{namespace="kafka",cluster="main"}', values: '0x5 50x5'}
    alert_rule_test:
      - {alertname: CastellanDeletionsHeld, eval_time: 4m}
      - alertname: CastellanDeletionsHeld
        eval_time: 7m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning}
            exp_annotations: {summary: 'The deletion of 50 topics of kafka/main is held until a person answers.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_resurrections_blocked_total{namespace="kafka",cluster="main"}', values: '0x5 1x90'}
    alert_rule_test:
      - {alertname: CastellanResurrectionBlocked, eval_time: 4m}
      - alertname: CastellanResurrectionBlocked
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: info}
            exp_annotations: {summary: 'A client of kafka/main still asks for a deleted topic.'}
      - {alertname: CastellanResurrectionBlocked, eval_time: 80m}
  - interval: 1m
    input_series:
      - {series: 'castellan_certificate_expiry_seconds{namespace="kafka",cluster="main",certificate="nodes"}', values: '500000x70'}
      - {series: 'castellan_certificate_expiry_seconds{namespace="kafka",cluster="main",certificate="ca"}', values: '9000000x70'}
    alert_rule_test:
      - {alertname: CastellanCertificateExpiring, eval_time: 30m}
      - alertname: CastellanCertificateExpiring
        eval_time: 65m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, certificate: nodes}
            exp_annotations: {summary: 'The certificate nodes of kafka/main expires within a week.'}
  - interval: 1m
    input_series:
      - {series: 'up{namespace="kafka",cluster="main",pod="main-nodes-0",castellan_role="node"}', values: '0x20'}
      - {series: 'up{pod="other"}', values: '0x20'}
    alert_rule_test:
      - {alertname: KafkaNodeDown, eval_time: 5m}
      - alertname: KafkaNodeDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, pod: main-nodes-0, castellan_role: node}
            exp_annotations: {summary: 'The Kafka node kafka/main-nodes-0 does not answer.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_controller_active{namespace="kafka",cluster="main",pod="a"}', values: '1x5 0x10'}
      - {series: 'kafka_controller_active{namespace="kafka",cluster="main",pod="b"}', values: '0x15'}
    alert_rule_test:
      - {alertname: KafkaNoActiveController, eval_time: 7m}
      - alertname: KafkaNoActiveController
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'The quorum of kafka/main has no leader.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_controller_offline_partitions{namespace="kafka",cluster="main",pod="a"}', values: '4x10'}
      - {series: 'kafka_controller_offline_partitions{namespace="kafka",cluster="main",pod="b"}', values: '4x10'}
    alert_rule_test:
      - {alertname: KafkaPartitionsOffline, eval_time: 1m}
      - alertname: KafkaPartitionsOffline
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'In kafka/main, 4 partitions have no leader.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_broker_under_min_isr_partitions{namespace="kafka",cluster="main",pod="a"}', values: '4x10'}
      - {series: 'kafka_broker_under_min_isr_partitions{namespace="kafka",cluster="main",pod="b"}', values: '4x10'}
    alert_rule_test:
      - {alertname: KafkaPartitionsUnderMinIsr, eval_time: 1m}
      - alertname: KafkaPartitionsUnderMinIsr
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'In kafka/main, 8 partitions refuse acks=all writes.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_broker_under_replicated_partitions{namespace="kafka",cluster="main"}', values: '4x40'}
    alert_rule_test:
      - {alertname: KafkaPartitionsUnderReplicated, eval_time: 20m}
      - alertname: KafkaPartitionsUnderReplicated
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning}
            exp_annotations: {summary: 'In kafka/main, 4 partitions have a replica out of sync.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_volume_available_bytes{namespace="kafka",cluster="main",pod="main-nodes-0"}', values: '20x10 10x10'}
      - {series: 'kafka_volume_capacity_bytes{namespace="kafka",cluster="main",pod="main-nodes-0"}', values: '100x21'}
    alert_rule_test:
      - {alertname: KafkaVolumeFilling, eval_time: 10m}
      - alertname: KafkaVolumeFilling
        eval_time: 18m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, pod: main-nodes-0}
            exp_annotations: {summary: 'The volume of kafka/main-nodes-0 is over 85% full.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_backup_lag_seconds{namespace="kafka",cluster="main"}', values: '20x5 80+60x20'}
      - {series: 'castellan_backup_max_lag_seconds{namespace="kafka",cluster="main"}', values: '60x30'}
      - {series: 'castellan_backup_lag_seconds{namespace="kafka",cluster="lenient"}', values: '600x30'}
      - {series: 'castellan_backup_max_lag_seconds{namespace="kafka",cluster="lenient"}', values: '3600x30'}
      - {series: 'castellan_backup_gap_offsets{namespace="kafka",cluster="main"}', values: '0x5 70x20'}
    alert_rule_test:
      - {alertname: CastellanBackupBehind, eval_time: 9m}
      - alertname: CastellanBackupBehind
        eval_time: 12m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: critical}
            exp_annotations: {summary: 'The backup of kafka/main is further behind than its maxLag.'}
      - {alertname: CastellanBackupGap, eval_time: 4m}
      - alertname: CastellanBackupGap
        eval_time: 7m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning}
            exp_annotations: {summary: 'The backup of kafka/main lacks records that Kafka removed before they were copied.'}
  - interval: 1m
    input_series:
      - {series: 'castellan_group_expiring_records{namespace="kafka",cluster="main",group="(other)",topic="(other)"}', values: '0x20'}
      - {series: 'castellan_group_lost_records{namespace="kafka",cluster="main",group="(other)",topic="(other)"}', values: '0x20'}
      - {series: 'castellan_group_expiring_records{namespace="kafka",cluster="main",group="billing",topic="a"}', values: '0x4 30x5 0x9'}
      - {series: 'castellan_group_expiring_records{namespace="kafka",cluster="main",group="billing",topic="b"}', values: '0x4 12x5 0x9'}
      - {series: 'castellan_group_lost_records{namespace="kafka",cluster="main",group="billing",topic="a"}', values: '0x10 30x9'}
    alert_rule_test:
      - {alertname: CastellanUnreadRecordsExpiring, eval_time: 6m}
      - alertname: CastellanUnreadRecordsExpiring
        eval_time: 8m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, group: billing}
            exp_annotations: {summary: 'Retention is about to remove 42 records that the group billing of kafka/main has not read.'}
      - {alertname: CastellanUnreadRecordsLost, eval_time: 8m}
      - alertname: CastellanUnreadRecordsLost
        eval_time: 12m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning, group: billing}
            exp_annotations: {summary: 'Kafka removed 30 records before the group billing of kafka/main read them.'}
  - interval: 1m
    input_series:
      - {series: 'kafka_oauth_failing_providers{namespace="kafka",cluster="main",pod="a"}', values: '0x1 1x10 0x5'}
      - {series: 'kafka_oauth_failing_providers{namespace="kafka",cluster="main",pod="b"}', values: '0x20'}
      - {series: 'kafka_oauth_failing_providers{namespace="kafka",cluster="other",pod="a"}', values: '0x20'}
    alert_rule_test:
      - {alertname: KafkaOAuthProviderFailing, eval_time: 5m}
      - alertname: KafkaOAuthProviderFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: kafka, cluster: main, severity: warning}
            exp_annotations: {summary: "A broker of kafka/main cannot read an OAuth provider's keys. After a restart or a key rotation, its OAuth clients cannot log in."}
      - {alertname: KafkaOAuthProviderFailing, eval_time: 15m}

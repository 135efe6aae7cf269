groups:
  - name: kafka-connect
    rules:
      - alert: CastellanConnectNotReady
        expr: sum by (namespace, connect) (castellan_connects{reason!~"InSync|Paused"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The KafkaConnect {{ $labels.namespace }}/{{ $labels.connect }} is not Ready.
      - alert: CastellanConnectorNotReady
        expr: sum by (namespace, connector) (castellan_connectors{reason!~"InSync|Paused|ConnectorPaused|ConnectorStopped"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The KafkaConnector {{ $labels.namespace }}/{{ $labels.connector }} is not Ready.
      - alert: KafkaConnectWorkerDown
        expr: up{castellan_role="connect"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The Connect worker {{ $labels.namespace }}/{{ $labels.pod }} does not answer.
      - alert: KafkaConnectTasksFailing
        expr: sum by (namespace, connector) (max_over_time(kafka_connect_failed_tasks[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Tasks of the connector {{ $labels.namespace }}/{{ $labels.connector }} keep failing.
      - alert: KafkaConnectRecordsSkipped
        # The series appears with its first record, which increase() does not count.
        expr: sum by (namespace, connector) ((kafka_connect_records_skipped_total unless kafka_connect_records_skipped_total offset 15m) or increase(kafka_connect_records_skipped_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The connector {{ $labels.namespace }}/{{ $labels.connector }} skips records that it cannot process.

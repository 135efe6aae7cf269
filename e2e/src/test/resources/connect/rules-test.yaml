# For promtool test rules. A case with no exp_alerts expects silence.
rule_files: [../../../../../helm/castellan/files/monitoring/connect-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'castellan_connects{namespace="shop",connect="etl",reason="Rolling"}', values: '1x8 stale'}
      - {series: 'castellan_connects{namespace="shop",connect="etl",reason="PluginUnavailable"}', values: '_x9 1x20'}
      - {series: 'castellan_connects{namespace="shop",connect="well",reason="InSync"}', values: '1x30'}
    alert_rule_test:
      - {alertname: CastellanConnectNotReady, eval_time: 14m}
      - alertname: CastellanConnectNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: shop, connect: etl, severity: warning}
            exp_annotations: {summary: The KafkaConnect shop/etl is not Ready.}
  - interval: 1m
    input_series:
      - {series: 'castellan_connectors{namespace="shop",connector="orders",reason="ConnectorFailed"}', values: '1x30'}
      - {series: 'castellan_connectors{namespace="shop",connector="resting",reason="ConnectorStopped"}', values: '1x30'}
    alert_rule_test:
      - {alertname: CastellanConnectorNotReady, eval_time: 14m}
      - alertname: CastellanConnectorNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: shop, connector: orders, severity: warning}
            exp_annotations: {summary: The KafkaConnector shop/orders is not Ready.}
  - interval: 1m
    input_series:
      - {series: 'up{namespace="shop",pod="etl-connect-0",castellan_role="connect"}', values: '1x4 0x20'}
      - {series: 'up{namespace="kafka",pod="main-nodes-0",castellan_role="node"}', values: '0x25'}
    alert_rule_test:
      - {alertname: KafkaConnectWorkerDown, eval_time: 14m}
      - alertname: KafkaConnectWorkerDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: shop, pod: etl-connect-0, castellan_role: connect, severity: warning}
            exp_annotations: {summary: The Connect worker shop/etl-connect-0 does not answer.}
  - interval: 1m
    input_series:
      # Restarted, and failing again.
      - {series: 'kafka_connect_failed_tasks{namespace="shop",connector="orders"}', values: '1 0 1 1 0 1 1 1'}
      - {series: 'kafka_connect_failed_tasks{namespace="shop",connector="recovered"}', values: '1 0x7'}
    alert_rule_test:
      - {alertname: KafkaConnectTasksFailing, eval_time: 4m}
      - alertname: KafkaConnectTasksFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: shop, connector: orders, severity: critical}
            exp_annotations: {summary: Tasks of the connector shop/orders keep failing.}
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_records_skipped_total{namespace="shop",connector="orders"}', values: '_x5 3x30 4x5'}
    alert_rule_test:
      - {alertname: KafkaConnectRecordsSkipped, eval_time: 4m}
      - alertname: KafkaConnectRecordsSkipped
        eval_time: 8m
        exp_alerts:
          - exp_labels: {namespace: shop, connector: orders, severity: warning}
            exp_annotations: {summary: The connector shop/orders skips records that it cannot process.}
      - {alertname: KafkaConnectRecordsSkipped, eval_time: 30m}
      - alertname: KafkaConnectRecordsSkipped
        eval_time: 38m
        exp_alerts:
          - exp_labels: {namespace: shop, connector: orders, severity: warning}
            exp_annotations: {summary: The connector shop/orders skips records that it cannot process.}

package dev.castellan.core.connector;

import dev.castellan.crds.connector.KafkaConnector;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Resources for the tests. */
final class Connectors {
  private Connectors() {}

  /** Takes further fields of metadata and spec, and the status, as YAML in flow style. */
  static KafkaConnector of(String metadata, String spec, String status) {
    return new KubernetesSerialization()
        .unmarshal(
            """
            apiVersion: castellan.dev/v1
            kind: KafkaConnector
            metadata: {namespace: shop, name: orders, uid: u1, generation: 3, %s}
            spec: {class: Counter, %s}
            status: {%s}
            """
                .formatted(metadata, spec, status),
            KafkaConnector.class);
  }

  static KafkaConnector of(String spec) {
    return of("", spec, "");
  }
}

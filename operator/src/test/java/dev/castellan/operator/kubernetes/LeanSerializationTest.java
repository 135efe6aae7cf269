package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class LeanSerializationTest {
  private static final String TOPIC =
      """
      {"apiVersion":"castellan.dev/v1","kind":"KafkaTopic","metadata":{%s"name":"a","namespace":"b"},\
      "spec":{"config":{"retention.ms":2.592e+09,"cleanup.policy":["compact"]},"partitions":3,"newer":1}}""";

  private final KubernetesSerialization lean = new LeanSerialization();

  @Test
  void aWatchEventHoldsTheSameTopicWithoutItsManagedFields() {
    String sent = TOPIC.formatted("\"managedFields\":[{\"manager\":\"kubectl\"}],");
    WatchEvent event =
        lean.unmarshal("{\"type\":\"MODIFIED\",\"object\":" + sent + "}", WatchEvent.class);

    assertThat(event.getType()).isEqualTo("MODIFIED");
    assertThat(event.getObject())
        .isEqualTo(new KubernetesSerialization().unmarshal(TOPIC.formatted(""), KafkaTopic.class));
  }

  @Test
  void anotherKindThatHoldsATopicIsNotTakenForOne() {
    String event =
        """
        {"type":"ADDED","object":{"apiVersion":"other.dev/v1","kind":"Wrapper","object":%s}}"""
            .formatted(TOPIC.formatted(""));

    assertThat(lean.unmarshal(event, WatchEvent.class).getObject())
        .isNotInstanceOf(KafkaTopic.class);
  }
}

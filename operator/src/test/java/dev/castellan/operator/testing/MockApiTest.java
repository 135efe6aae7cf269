package dev.castellan.operator.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MockApiTest {
  /** Every test that restarts the operator closes watches. */
  @Test
  void itKeepsAnsweringWhenWatchesCloseWithEventsOnTheirWay() {
    try (MockApi api = new MockApi()) {
      for (int i = 0; i < 100; i++) {
        api.putSecret("kafka", "secret-" + i, Map.of("key", "value"));
      }

      for (int i = 0; i < 100; i++) {
        try (KubernetesClient watcher = api.newClient()) {
          watcher.secrets().inNamespace("kafka").inform().close();
        }
        assertThat(api.client().secrets().inNamespace("kafka").withName("secret-0").get())
            .isNotNull();
      }
    }
  }
}

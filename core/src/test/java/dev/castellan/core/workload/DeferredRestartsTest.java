package dev.castellan.core.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeferredRestartsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "an upgrade waits,          12:00, upgraded, True,  true",
    "until the window opens,    02:30, upgraded, True,  false",
    "and again once it closes,  03:00, upgraded, True,  true",
    "an edit does not wait,     12:00, edited,   True,  false",
    "a broken pod does not,     12:00, upgraded, False, false",
    "a rollback needs no wait,  12:00, first,    True,  false"
  })
  void onlyAWorkingPodWaitsAndOnlyForWhatNobodyAskedFor(
      String what, String time, String template, String ready, boolean waits) {
    KafkaClusterSpec spec =
        new ObjectMapper()
            .convertValue(
                Map.of("maintenanceWindow", Map.of("start", "02:00", "duration", "1h")),
                KafkaClusterSpec.class);
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .addToAnnotations(DeferredRestarts.OWN_TEMPLATE, "first")
            .addToAnnotations(
                DeferredRestarts.DEFERRED_TEMPLATE, template.equals("first") ? "first" : "upgraded")
            .endMetadata()
            .withNewStatus()
            .addNewCondition()
            .withType("Ready")
            .withStatus(ready)
            .endCondition()
            .endStatus()
            .build();
    StatefulSet set =
        new StatefulSetBuilder()
            .withNewMetadata()
            .addToAnnotations(DeferredRestarts.TEMPLATE, template)
            .endMetadata()
            .build();

    assertThat(
            new DeferredRestarts(spec, Instant.parse("2030-01-01T" + time + ":00Z"))
                .holds(pod, set))
        .as(what)
        .isEqualTo(waits);
  }
}

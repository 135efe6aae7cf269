package dev.castellan.operator.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SimulatedStatefulSets;
import dev.castellan.operator.testing.UpgradeFixtures;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeferredRestartAnnotatorTest {
  private final MockApi api = new MockApi();
  private final KubernetesClient client = api.client();
  private final SimulatedStatefulSets statefulSets = new SimulatedStatefulSets(client);

  @AfterEach
  void stop() {
    api.close();
  }

  @Test
  void podsWaitAcrossUpgradesAndAnUndoneEditButNotForAnEdit() {
    // As release 0.1.0 wrote it, with no annotations.
    statefulSets.createPod(
        statefulSets.observe(client.resource(set("1", "a")).create()), 0, true, true);

    assertThat(deferrableAfter("2", "a")).containsExactly("main-0");
    statefulSets.createPod(live(), 1, true, true);
    assertThat(deferrableAfter("3", "a")).containsExactly("main-0", "main-1");
    assertThat(deferrableAfter("2", "a")).as("a rollback").containsExactly("main-0");
    assertThat(deferrableAfter("2", "edited")).isEmpty();
    assertThat(deferrableAfter("2", "a")).as("the edit undone").containsExactly("main-0");
    assertThat(deferrableAfter("4", "edited")).as("an edit with an upgrade").isEmpty();
    assertThat(deferrableAfter("5", "edited")).as("an upgrade during an edit's roll").isEmpty();
  }

  private List<String> deferrableAfter(String operator, String spec) {
    var annotator =
        DeferredRestartAnnotator.of(
            client, UpgradeFixtures.operator(operator), List.of(), List.of(spec));
    StatefulSet wanted = annotator.annotated(set(operator, spec));
    var pods = annotator.mark(wanted, live(), client.pods().inNamespace("kafka").list().getItems());
    statefulSets.observe(client.resource(wanted).update());
    return pods.stream()
        .filter(pod -> DeferredRestarts.isDeferrable(pod, wanted))
        .map(pod -> pod.getMetadata().getName())
        .sorted()
        .toList();
  }

  private StatefulSet live() {
    return client.apps().statefulSets().inNamespace("kafka").withName("main").get();
  }

  private static StatefulSet set(String operator, String spec) {
    return new StatefulSetBuilder()
        .withNewMetadata()
        .withNamespace("kafka")
        .withName("main")
        .endMetadata()
        .withNewSpec()
        .withNewTemplate()
        .withNewSpec()
        .addNewContainer()
        .withImage("broker:" + operator)
        .withArgs(spec)
        .endContainer()
        .endSpec()
        .endTemplate()
        .endSpec()
        .build();
  }
}

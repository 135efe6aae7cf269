package dev.castellan.core.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerRollPlannerTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  /** Each word is a pod, from w-0 on: its revision, and what is wrong with it. */
  @ParameterizedTest
  @CsvSource({
    "new new new, Done",
    "old old old, Restart w-2",
    "old old new, Restart w-1",
    "old old old-stopping, Wait w-2",
    "old missing old, Wait w-1",
    "old old new-unready, Wait w-2",
    "old-unready old new-unready, Wait w-2",
    "old-unready old old, Restart w-0",
    "old-unready old-unready old-unready, Restart w-2",
    "new new old-unready, Restart w-2",
    "old old old old, Wait w-3",
    "old old-stuck old, Remove w-1"
  })
  void oneWorkerGoesAtATime(String states, String expected) {
    List<Pod> pods = new ArrayList<>();
    List<String> words = List.of(states.split(" "));
    for (int ordinal = 0; ordinal < words.size(); ordinal++) {
      if (!words.get(ordinal).equals("missing")) {
        pods.add(pod("w-" + ordinal, words.get(ordinal)));
      }
    }
    Map<String, Pod> byName =
        pods.stream().collect(Collectors.toMap(pod -> pod.getMetadata().getName(), pod -> pod));
    String name = expected.substring(expected.indexOf(' ') + 1);
    WorkerRollPlanner.Step step =
        switch (expected.split(" ", -1)[0]) {
          case "Restart" -> new WorkerRollPlanner.Restart(byName.get(name));
          case "Remove" -> new WorkerRollPlanner.Remove(byName.get(name));
          case "Wait" -> new WorkerRollPlanner.Wait(name);
          default -> new WorkerRollPlanner.Done();
        };
    assertThat(WorkerRollPlanner.plan(List.of("w-0", "w-1", "w-2"), pods, "new", NOW))
        .isEqualTo(step);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      plugin-pg | terminated: {exitCode: 65, message: Wrong checksum.} | PLUGIN_UNAVAILABLE | spec.plugins[pg], so no other pod is restarted. Wrong checksum.
      plugin-pg | waiting: {reason: ImagePullBackOff}                  | PLUGIN_UNAVAILABLE | The image some/image cannot be pulled
      tools     | waiting: {reason: ErrImagePull}                      | IMAGE_UNAVAILABLE  | The image some/image cannot be pulled
      plugin-pg | terminated: {exitCode: 137, reason: OOMKilled}       | NODE_FAILING       | spec.resources
      """)
  void aFailedInitContainerIsExplained(
      String container, String state, Reason reason, String message) {
    Pod pod =
        JSON.unmarshal(
            """
        metadata: {name: w-0}
        status:
          initContainerStatuses: [{name: %s, image: some/image, state: {%s}}]
          containerStatuses: [{name: connect, state: {waiting: {reason: PodInitializing}}}]
        """
                .formatted(container, state),
            Pod.class);
    ReadyCondition fault = WorkerDiagnosis.fault(pod).orElseThrow();
    assertThat(fault.reason()).isEqualTo(reason);
    assertThat(fault.message()).contains(message);
  }

  private static Pod pod(String name, String state) {
    Instant deadline = state.endsWith("stuck") ? NOW.minusSeconds(61) : NOW.minusSeconds(59);
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .addToAnnotations(WorkerRollPlanner.REVISION, state.substring(0, 3))
        .withDeletionTimestamp(state.matches(".*-(stuck|stopping)") ? deadline.toString() : null)
        .endMetadata()
        .withNewStatus()
        .addNewCondition()
        .withType("Ready")
        .withStatus(state.endsWith("unready") ? "False" : "True")
        .endCondition()
        .endStatus()
        .build();
  }
}

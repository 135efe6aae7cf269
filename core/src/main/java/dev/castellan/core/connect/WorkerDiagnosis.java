package dev.castellan.core.connect;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;

/** Says why a worker's pod does not come up. */
public final class WorkerDiagnosis {
  private WorkerDiagnosis() {}

  /** Empty for a pod that is ready, or may still be starting. */
  public static Optional<ReadyCondition> fault(Pod pod) {
    var diagnosis = new PodDiagnosis(pod);
    if (diagnosis.ready() || pod.isMarkedForDeletion()) {
      return Optional.empty();
    }
    String name = pod.getMetadata().getName();
    return diagnosis
        .fault(
            "spec",
            false,
            (container, end) ->
                plugin(container)
                    .filter(plugin -> end.getExitCode() == WorkerPodLayout.EXIT_PLUGIN_FAILED)
                    .map(
                        plugin ->
                            pluginUnavailable(
                                name, plugin, PodDiagnosis.quote(end.getMessage(), 1000))))
        .map(
            fault ->
                fault.reason() == Reason.IMAGE_UNAVAILABLE
                    ? missingImage(name, diagnosis).orElse(fault)
                    : fault);
  }

  /** The containers after the one whose image is missing wait as PodInitializing. */
  private static Optional<ReadyCondition> missingImage(String pod, PodDiagnosis diagnosis) {
    return diagnosis.containers().stream()
        .filter(
            container -> container.getState() != null && container.getState().getWaiting() != null)
        .findFirst()
        .map(
            container -> {
              String cause =
                  "The image %s cannot be pulled. Check its name, and the pull secrets."
                      .formatted(container.getImage());
              return plugin(container.getName())
                  .map(plugin -> pluginUnavailable(pod, plugin, cause))
                  .orElseGet(
                      () ->
                          new ReadyCondition(
                              Reason.IMAGE_UNAVAILABLE, "Pod " + pod + " cannot start. " + cause));
            });
  }

  private static ReadyCondition pluginUnavailable(String pod, String plugin, String cause) {
    return new ReadyCondition(
        Reason.PLUGIN_UNAVAILABLE,
        "Pod %s cannot install spec.plugins[%s], so no other pod is restarted. %s"
            .formatted(pod, plugin, cause));
  }

  private static Optional<String> plugin(String container) {
    return Optional.of(container)
        .filter(name -> name.startsWith(WorkerPodLayout.PLUGIN_CONTAINER_PREFIX))
        .map(name -> name.substring(WorkerPodLayout.PLUGIN_CONTAINER_PREFIX.length()));
  }
}

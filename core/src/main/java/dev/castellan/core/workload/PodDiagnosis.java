package dev.castellan.core.workload;

import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says whether a pod is ready and why not, from its own status and its containers'. */
public record PodDiagnosis(Pod pod) {
  private static final int MAX_QUOTED = 400;

  /**
   * Older and newer schedulers word this differently. Where the operator has added the volume's
   * affinity to the pod's, they name only the Node that is cordoned or down.
   */
  private static final Pattern VOLUME_ELSEWHERE =
      Pattern.compile(
          "(volume|PersistentVolume's) node affinity|volume zone|were unschedulable|node.kubernetes.io/(unreachable|not-ready)");

  private static final Set<String> IMAGE_FAILURES =
      Set.of(
          "ErrImagePull",
          "ImagePullBackOff",
          "InvalidImageName",
          "ErrImageNeverPull",
          "ImageInspectError");

  /** Whether the pod passes its readiness probe and is not being deleted. */
  public boolean ready() {
    return !pod.isMarkedForDeletion() && condition("Ready", "True").isPresent();
  }

  /** The scheduler's message, while it finds no node for the pod. */
  public Optional<String> unschedulable() {
    // The operator opens its own gate at once, and the condition outlives that.
    boolean othersGate =
        pod.getSpec() != null
            && pod.getSpec().getSchedulingGates().stream()
                .anyMatch(gate -> !gate.getName().startsWith("castellan.dev/"));
    return condition("PodScheduled", "False")
        .filter(scheduled -> othersGate || !"SchedulingGated".equals(scheduled.getReason()))
        .map(scheduled -> quote(scheduled.getMessage()));
  }

  /** Init containers first. */
  public List<ContainerStatus> containers() {
    return Stream.ofNullable(pod.getStatus())
        .flatMap(
            status -> Stream.of(status.getInitContainerStatuses(), status.getContainerStatuses()))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * What keeps the pod from running, if waiting is unlikely to cure it.
   *
   * @param specField where its owner sets the resources and the podTemplate
   * @param recovered whether the workload is known to be past whatever made it crash before
   * @param knownExit explains a named container's exit, if the workload gives its code a meaning
   */
  public Optional<ReadyCondition> fault(
      String specField,
      boolean recovered,
      BiFunction<String, ContainerStateTerminated, Optional<ReadyCondition>> knownExit) {
    // The scheduler's last word on a claim outlives the claim's wait.
    Optional<ReadyCondition> fault =
        unschedulable()
            .filter(why -> !why.contains("unbound immediate") && !why.contains("not found"))
            .map(
                why ->
                    new ReadyCondition(
                        Reason.POD_UNSCHEDULABLE,
                        "Pod %s fits on no node: %s %s"
                            .formatted(name(), why, roomFor(why, specField))));
    for (ContainerStatus container : containers()) {
      String name = container.getName();
      Optional<ContainerStateTerminated> crash = crash(container, recovered);
      fault =
          fault
              .or(() -> cannotStart(container))
              .or(() -> crash.flatMap(end -> knownExit.apply(name, end)))
              .or(() -> crash.map(end -> explain(name, end, specField)));
    }
    return fault;
  }

  private static String roomFor(String unschedulable, String specField) {
    String advice = "Add room, or change the resources or podTemplate of " + specField + ".";
    if (VOLUME_ELSEWHERE.matcher(unschedulable).find()) {
      return "A volume can tie a pod to one zone or Node: uncordon, bring back or add a Node there. "
          + advice;
    }
    return unschedulable.contains("topology spread")
        ? "It waits for the zone that has the fewest pods: give that zone a Node that takes it, or rule the zone out with a nodeSelector. "
            + advice
        : advice;
  }

  private Optional<ReadyCondition> cannotStart(ContainerStatus container) {
    Optional<ContainerStateWaiting> waiting =
        Optional.ofNullable(container.getState()).map(ContainerState::getWaiting);
    String why = waiting.map(ContainerStateWaiting::getReason).orElse("");
    if (IMAGE_FAILURES.contains(why)) {
      return Optional.of(
          new ReadyCondition(
              Reason.IMAGE_UNAVAILABLE,
              "Pod %s cannot get the image %s. Check spec.image and spec.version, and the chart's registry and pull secrets."
                  .formatted(name(), container.getImage())));
    }
    return waiting
        .filter(state -> why.endsWith("Error"))
        .map(
            state ->
                new ReadyCondition(
                    Reason.NODE_FAILING,
                    "Pod %s cannot start its container %s: %s"
                        .formatted(name(), container.getName(), quote(state.getMessage()))));
  }

  private Optional<ContainerStateTerminated> crash(ContainerStatus container, boolean recovered) {
    Optional<ContainerState> now = Optional.ofNullable(container.getState());
    // A container that runs again is given the benefit of the doubt only until it has failed twice.
    boolean recovering =
        now.map(ContainerState::getRunning).isPresent()
            && (recovered || Objects.requireNonNullElse(container.getRestartCount(), 0) < 2);
    return now.map(ContainerState::getTerminated)
        .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated))
        .filter(end -> !recovering && end.getExitCode() != 0 && !pod.isMarkedForDeletion());
  }

  private ReadyCondition explain(String container, ContainerStateTerminated end, String specField) {
    return new ReadyCondition(
        Reason.NODE_FAILING,
        "OOMKilled".equals(end.getReason())
            ? "Pod %s ran out of memory. Raise the limit in %s.resources."
                .formatted(name(), specField)
            : "Pod %s exited with code %d. %s See `kubectl logs --previous %s -c %s`. If a change to the spec caused this, revert it."
                .formatted(name(), end.getExitCode(), quote(lastLine(end)), name(), container));
  }

  /**
   * Where a container left no message, Kubernetes gives the end of its log, which may begin within
   * a stack trace.
   */
  private static String lastLine(ContainerStateTerminated end) {
    List<String> lines =
        Objects.requireNonNullElse(end.getMessage(), "")
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("\t"))
            .toList();
    List<String> errors =
        lines.stream()
            .filter(line -> line.contains(" ERROR ") || line.contains(" FATAL "))
            .toList();
    List<String> best = errors.isEmpty() ? lines : errors;
    return best.isEmpty() ? "" : best.get(best.size() - 1);
  }

  private Optional<PodCondition> condition(String type, String status) {
    return Stream.ofNullable(pod.getStatus())
        .flatMap(known -> known.getConditions().stream())
        .filter(
            condition -> type.equals(condition.getType()) && status.equals(condition.getStatus()))
        .findFirst();
  }

  private String name() {
    return pod.getMetadata().getName();
  }

  /** Another program's message as one bounded sentence. */
  public static String quote(@Nullable String message) {
    return quote(message, MAX_QUOTED);
  }

  public static String quote(@Nullable String message, int maxLength) {
    String line =
        Objects.requireNonNullElse(message, "").replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    if (line.length() > maxLength) {
      return line.substring(0, maxLength) + "...";
    }
    return line.isEmpty() || line.endsWith(".") ? line : line + ".";
  }
}

package dev.castellan.operator.cluster;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that keeps a cluster from being Ready, of which the condition shows what matters most. */
final class NotReadyReasons {
  /**
   * What a person must fix comes first, then what explains a wait, then the step that runs, then
   * the wait itself.
   */
  private static final List<Reason> FAULTS =
      List.of(
          Reason.API_SERVER_ERROR,
          Reason.HOST_UNAVAILABLE,
          Reason.IMAGE_UNAVAILABLE,
          Reason.NODE_FAILING,
          Reason.POD_UNSCHEDULABLE,
          Reason.CLAIM_UNBOUND,
          Reason.WAITING_FOR_LISTENERS);

  private static final List<Reason> WAITS =
      List.of(Reason.WAITING_FOR_NODES, Reason.CLUSTER_UNAVAILABLE, Reason.UPDATING);

  private final List<ReadyCondition> found = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  void add(ReadyCondition outcome) {
    found.add(outcome);
  }

  void add(Reason reason, String message) {
    add(new ReadyCondition(reason, message));
  }

  /** Adds a sentence to the message of a cluster that is Ready. */
  void note(String sentence) {
    notes.add(sentence);
  }

  /** The summary, or that these nodes are ready. */
  ReadyCondition outcome(int nodes) {
    String ready = nodes == 1 ? "The node is ready." : "All " + nodes + " nodes are ready.";
    return summary()
        .orElse(
            new ReadyCondition(
                Reason.IN_SYNC,
                Stream.concat(Stream.of(ready), notes.stream()).collect(Collectors.joining(" "))));
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  /**
   * The gravest finding. A fault is followed by the step that it holds up. Offline partitions are
   * always named, and matter more than a wait.
   */
  private Optional<ReadyCondition> summary() {
    Optional<ReadyCondition> offline =
        found.stream().filter(NotReadyReasons::isOffline).findFirst();
    return found.stream()
        .filter(outcome -> !isOffline(outcome))
        .min(Comparator.comparingInt(outcome -> rank(outcome.reason())))
        .map(gravest -> FAULTS.contains(gravest.reason()) ? withHeldStep(gravest) : gravest)
        .map(gravest -> offline.map(partitions -> withOffline(gravest, partitions)).orElse(gravest))
        .or(() -> offline);
  }

  private static ReadyCondition withOffline(ReadyCondition gravest, ReadyCondition offline) {
    return new ReadyCondition(
        WAITS.contains(gravest.reason()) ? offline.reason() : gravest.reason(),
        gravest.message() + " " + offline.message());
  }

  private static boolean isOffline(ReadyCondition outcome) {
    return outcome.reason() == Reason.PARTITIONS_OFFLINE;
  }

  private ReadyCondition withHeldStep(ReadyCondition fault) {
    return found.stream()
        .filter(other -> isStep(other.reason()) && !isOffline(other))
        .findFirst()
        .map(step -> new ReadyCondition(fault.reason(), fault.message() + " " + step.message()))
        .orElse(fault);
  }

  private static boolean isStep(Reason reason) {
    return reason.kind() == Reason.Kind.RECONCILING
        && !FAULTS.contains(reason)
        && !WAITS.contains(reason);
  }

  private static int rank(Reason reason) {
    if (reason.kind() == Reason.Kind.STALLED) {
      return 0;
    }
    if (reason.kind() == Reason.Kind.PAUSED) {
      return 1;
    }
    if (reason == Reason.API_SERVER_ERROR) {
      return 2;
    }
    if (FAULTS.contains(reason)) {
      return 3;
    }
    return WAITS.contains(reason) ? 5 + WAITS.indexOf(reason) : 4;
  }
}

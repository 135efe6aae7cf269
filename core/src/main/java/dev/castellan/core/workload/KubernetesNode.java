package dev.castellan.core.workload;

import io.fabric8.kubernetes.api.model.Node;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Node that a pod is bound to. */
public record KubernetesNode(String name, State state, Map<String, String> labels) {
  /** Whether it can run pods. */
  public enum State {
    READY,
    NOT_READY,
    DELETED
  }

  /**
   * @param node null when there is none of that name
   */
  public static KubernetesNode of(String name, @Nullable Node node) {
    if (node == null) {
      return new KubernetesNode(name, State.DELETED, Map.of());
    }
    boolean notReady =
        Stream.ofNullable(node.getStatus())
            .flatMap(status -> status.getConditions().stream())
            .anyMatch(is -> "Ready".equals(is.getType()) && !"True".equals(is.getStatus()));
    return new KubernetesNode(
        name, notReady ? State.NOT_READY : State.READY, node.getMetadata().getLabels());
  }
}

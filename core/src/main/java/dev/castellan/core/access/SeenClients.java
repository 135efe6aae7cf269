package dev.castellan.core.access;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.SeenClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The clients that a cluster's nodes have served within inUseWindow.
 *
 * @param gap why some may be missing; null when none is
 * @param pods finds the pod at an address
 */
public record SeenClients(
    List<SeenClient> clients, @Nullable Gap gap, Function<String, Optional<ClientPod>> pods) {

  /** Why the nodes cannot name every client. */
  public enum Gap {
    NO_ANSWER("a node that is ready does not answer, or no broker is ready"),
    OLD_IMAGE(
        "a node's image is too old to record its clients; with the spec set back, the nodes are upgraded first, unless spec.image pins them"),
    STARTED_RECENTLY("a node's record of clients began less than inUseWindow ago"),
    OVERFLOWED("a node has had more clients than it can record");

    private final String words;

    Gap(String words) {
      this.words = words;
    }

    String words() {
      return words;
    }
  }

  /** Such as {@code "billing-1" (User:billing, pod shop/billing-0)}. */
  String describe(SeenClient client) {
    return "%s (%s, %s)"
        .formatted(
            ClientText.quote(client.clientId()),
            ClientText.escape(client.principal()),
            pods.apply(client.address())
                .map(pod -> "pod " + pod.namespace() + "/" + pod.name())
                .orElse(client.address()));
  }
}

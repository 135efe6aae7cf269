package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Running dual-stack pods by their second address. The API server selects pods only by their first,
 * so this reads them all, and only when asked.
 */
final class SecondaryAddressIndex {
  private static final Duration MAX_AGE = Duration.ofSeconds(30);
  private static final long PAGE = 250;

  private final List<Listable<PodList>> sources;
  private final Clock clock;
  private final Map<String, ObjectMeta> pods = new HashMap<>();
  private Instant expires = Instant.MIN;

  SecondaryAddressIndex(List<Listable<PodList>> sources, Clock clock) {
    this.sources = sources;
    this.clock = clock;
  }

  synchronized Optional<ObjectMeta> find(String address) {
    if (clock.instant().isAfter(expires)) {
      expires = clock.instant().plus(MAX_AGE);
      pods.clear();
      sources.forEach(this::read);
    }
    return Optional.ofNullable(pods.get(address));
  }

  /** A page without any second address means a single-stack cluster, and ends the reading. */
  private void read(Listable<PodList> source) {
    var options =
        new ListOptionsBuilder().withFieldSelector("status.phase=Running").withLimit(PAGE);
    while (true) {
      PodList page = source.list(options.build());
      List<Pod> dualStack =
          page.getItems().stream()
              .filter(pod -> pod.getStatus() != null && pod.getStatus().getPodIPs().size() > 1)
              .toList();
      dualStack.stream().filter(PodFinder::hasOwnAddress).forEach(this::add);
      String next = page.getMetadata().getContinue();
      if (dualStack.isEmpty() || next == null || next.isEmpty()) {
        return;
      }
      options.withContinue(next);
    }
  }

  private void add(Pod pod) {
    pods.put(
        pod.getStatus().getPodIPs().get(1).getIp(),
        new ObjectMetaBuilder()
            .withNamespace(pod.getMetadata().getNamespace())
            .withName(pod.getMetadata().getName())
            .withLabels(pod.getMetadata().getLabels())
            .build());
  }
}

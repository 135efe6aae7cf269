package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TombstoneAdvice;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.PodFinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reports the creations of deleted topics that the guard refused. Each gets a marker, which keeps
 * it from being reported twice and tells the guard the client's pod for its log.
 */
record BlockedCreationReporter(DeletionContext context, EventRecorder events, PodFinder pods) {
  private static final int MAX_PER_TOPIC = 10;
  private static final int MAX_MARKERS = 1_000;

  /** Each may cost a search of the pods. */
  private static final int MAX_AT_ONCE = 50;

  /** Returns how many it reported. */
  int report() {
    MarkerSet markers = context.markers().current();
    List<Blocked> known = markers.all(Blocked.class);
    Map<String, Integer> perTopic = new HashMap<>();
    known.forEach(blocked -> perTopic.merge(blocked.topic(), 1, Integer::sum));
    List<Blocked> news = new ArrayList<>();
    for (Blocked seen : context.changes().blocked()) {
      if (news.size() < Math.min(MAX_AT_ONCE, MAX_MARKERS - known.size())
          && markers.tombstone(seen.topic()) != null
          && markers.find(Blocked.class, seen.subject()) == null
          && perTopic.merge(seen.topic(), 1, Integer::sum) <= MAX_PER_TOPIC) {
        String pod = pods.podAt(seen.address()).orElse(null);
        news.add(new Blocked(seen.topic(), seen.clientId(), seen.address(), pod));
      }
    }
    Map<Marker, Throwable> failures = context.markers().put(news);
    news.removeIf(failures::containsKey);
    for (Blocked blocked : news) {
      events.warning(
          context.cluster(),
          "ResurrectionBlocked",
          "Client %s at %s%s tried to create the deleted topic %s, and was refused. %s"
              .formatted(
                  ClientText.quote(blocked.clientId()),
                  blocked.address(),
                  blocked.pod() == null ? "" : " (pod " + blocked.pod() + ")",
                  blocked.topic(),
                  TombstoneAdvice.remedy(blocked.topic(), markers)));
    }
    return news.size();
  }
}

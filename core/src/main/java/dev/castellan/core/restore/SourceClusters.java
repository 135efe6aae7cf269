package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Decides whose archives a restore may read, since unrelated clusters can share a destination. */
public final class SourceClusters {
  /** A running backup confirms its checkpoint at least once a minute. */
  private static final Duration SILENCE = Duration.ofSeconds(70);

  private SourceClusters() {}

  /**
   * The cluster itself and earlier ones of its name. Without such an earlier one, and never for a
   * tenant, also those that had stopped before it began. Whoever names a source may read any.
   */
  public static List<SourceCluster> readable(
      RestoreRequest request, String ownId, List<SourceCluster> all, Instant now) {
    boolean tenant = request.tenant() != null;
    if (!tenant && (request.sourceGiven() || request.sourceClusterId() != null)) {
      return all;
    }
    List<SourceCluster> related =
        all.stream()
            .filter(one -> one.id().equals(ownId) || one.name().equals(request.cluster()))
            .toList();
    if (tenant || related.stream().anyMatch(one -> !one.id().equals(ownId))) {
      return related;
    }
    Instant began =
        related.stream()
            .flatMap(own -> own.latest().topics().values().stream())
            .map(ArchivedTopic::firstSeen)
            .min(Comparator.naturalOrder())
            .orElse(request.requestedAt());
    return all.stream()
        .filter(
            one -> {
              Instant last = one.latest().unchangedUntil();
              return one.id().equals(ownId)
                  || (last.isBefore(began) && last.plus(SILENCE).isBefore(now));
            })
        .toList();
  }
}

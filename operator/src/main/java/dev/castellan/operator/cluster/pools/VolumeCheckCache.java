package dev.castellan.operator.cluster.pools;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers the clusters whose volumes needed nothing, since listing volumes makes the API server
 * go through those of every namespace. Forgetting costs one more list.
 */
public final class VolumeCheckCache {
  /** How long an edit to a volume can go unnoticed while nothing else changes. */
  private static final Duration MAX_AGE = Duration.ofMinutes(2);

  private record Check(Object inputs, PersistentVolumeReconciler.Result result, Instant expires) {}

  private final Map<String, Check> byClusterUid = new ConcurrentHashMap<>();

  Optional<PersistentVolumeReconciler.Result> recent(String uid, Object inputs, Instant now) {
    byClusterUid.values().removeIf(check -> check.expires().isBefore(now));
    byClusterUid.computeIfPresent(
        uid, (key, check) -> check.inputs().equals(inputs) ? check : null);
    return Optional.ofNullable(byClusterUid.get(uid)).map(Check::result);
  }

  void remember(String uid, Object inputs, PersistentVolumeReconciler.Result result, Instant now) {
    byClusterUid.put(uid, new Check(inputs, result, now.plus(MAX_AGE)));
  }
}

package dev.castellan.core.restore;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the operator posts to a restore's process, again and again; the answer is a {@link
 * RestoreProgress}. The process stores nothing, so after a restart it goes on from the next request
 * and the target topics' end offsets.
 *
 * @param id the KafkaRestore's uid
 * @param cluster the KafkaCluster that gets the records, as NAMESPACE/NAME
 * @param sourceGiven whether the KafkaRestore names the store itself
 * @param sourceClusterId the only cluster whose archive is read; may be null
 * @param requestedAt when the KafkaRestore was created. A backup that is still running is waited
 *     for until it has reached that time.
 * @param until null for everything
 * @param groups whether committed offsets are restored too
 * @param tenant null in the cluster's own namespace
 * @param point null at first; then the first {@link RestoreProgress#point()}, which must be stored
 *     before any topic is prepared. It makes every later process choose the same records.
 * @param prepared whether every target exists with {@link RestoreTopicSettings#DURING}. Nothing is
 *     written before.
 */
public record RestoreRequest(
    String id,
    String cluster,
    boolean sourceGiven,
    @Nullable String sourceClusterId,
    Instant requestedAt,
    List<Selector> topics,
    @Nullable Instant until,
    boolean groups,
    @Nullable Tenant tenant,
    @Nullable String point,
    boolean prepared) {
  public static final String PATH = "/restore";

  /**
   * An entry of {@code spec.topics}.
   *
   * @param name a name or a glob
   */
  public record Selector(String name, @Nullable String as, @Nullable String topicId) {
    public boolean glob() {
      return name.contains("*") || name.contains("?");
    }
  }

  /** Only what this namespace owned is restored, and only into its prefix and for its groups. */
  public record Tenant(String namespace, String prefix) {}
}

package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One topic in full.
 *
 * @param id null when the topic is gone and only its tombstone is left
 * @param owner its KafkaTopic, as namespace/name
 * @param purgeAt present during the grace period of its deletion
 * @param knownSince how far back the brokers have watched it; null where they do not
 * @param gaps what could not be found out, and why
 */
public record TopicReport(
    String name,
    ClusterRef cluster,
    @Nullable String id,
    @Nullable String owner,
    @Nullable String deletedAt,
    @Nullable String purgeAt,
    List<PartitionDetail> partitions,
    List<Setting> settings,
    List<Group> groups,
    List<Client> clients,
    @Nullable String knownSince,
    Deletion deletion,
    List<String> gaps) {

  /**
   * What deleting the topic's KafkaTopic would do now.
   *
   * @param discards whether the topic would go, at once or after a wait
   */
  public record Deletion(String outcome, boolean discards) {}

  /**
   * One partition. Offsets and size are null while no broker tells them.
   *
   * @param bytes the size of its largest replica
   */
  public record PartitionDetail(
      int partition,
      @Nullable Integer leader,
      List<Integer> replicas,
      List<Integer> isr,
      @Nullable List<Integer> elr,
      @Nullable Long startOffset,
      @Nullable Long endOffset,
      @Nullable Long bytes) {}

  /**
   * A setting in force.
   *
   * @param source spec, topic (an override that no spec declares), broker or default
   */
  public record Setting(String key, String value, String source) {}

  /**
   * A group with members on the topic, or offsets in it.
   *
   * @param lag the records that it has yet to consume; null when it has no offset here
   */
  public record Group(String name, String state, int members, @Nullable Long lag) {}

  /**
   * A client that the brokers saw.
   *
   * @param action read, write, or recreate for a refused auto-creation
   * @param ignored whether the cluster's inUseIgnore covers it
   */
  public record Client(
      String action,
      String clientId,
      @Nullable String principal,
      String address,
      @Nullable String pod,
      @Nullable String lastSeen,
      boolean ignored) {}

  /** The span of its offsets; compaction and transactions make the true count lower. */
  public long records() {
    return partitions.stream()
        .mapToLong(
            p ->
                p.endOffset() == null || p.startOffset() == null
                    ? 0
                    : p.endOffset() - p.startOffset())
        .sum();
  }

  /** The size of one copy. */
  public long bytes() {
    return partitions.stream().mapToLong(p -> p.bytes() == null ? 0 : p.bytes()).sum();
  }
}

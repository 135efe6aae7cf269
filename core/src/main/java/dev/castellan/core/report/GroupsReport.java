package dev.castellan.core.report;

import dev.castellan.core.lag.RetentionWarning;
import dev.castellan.crds.ClusterRef;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's groups, or one of them in full.
 *
 * @param gaps what could not be found out, and why
 */
public record GroupsReport(ClusterRef cluster, List<Group> groups, List<String> gaps) {
  /** The furthest behind first. */
  public static final Comparator<Group> BY_RECORDS =
      descending(Group::lag)
          .thenComparing(descending(Group::lagSeconds))
          .thenComparing(Group::name);

  public static final Comparator<Group> BY_TIME =
      descending(Group::lagSeconds).thenComparing(BY_RECORDS);

  private static Comparator<Group> descending(Function<Group, @Nullable Long> amount) {
    return Comparator.comparingLong(group -> -Objects.requireNonNullElse(amount.apply(group), -1L));
  }

  /**
   * A group. A list of groups names only a few topics and warnings of each.
   *
   * @param type classic, consumer, share or streams
   * @param topics those it is furthest behind in first
   * @param lag the records that it has yet to consume; null when no partition tells
   * @param lagSeconds the age of the oldest of those; null when not known
   * @param expiringRecords those that retention is about to remove
   * @param lostRecords those that Kafka has removed
   * @param partitions null in a list of groups, as are the members
   */
  public record Group(
      String name,
      String type,
      String state,
      int memberCount,
      int topicCount,
      List<String> topics,
      @Nullable Long lag,
      @Nullable Long lagSeconds,
      long expiringRecords,
      long lostRecords,
      List<RetentionWarning> warnings,
      @Nullable List<Partition> partitions,
      @Nullable List<Member> members) {}

  /**
   * A partition that the group has an offset in, or that a member reads.
   *
   * @param offset the committed one, or a share group's start offset
   * @param members the ids of those that it is assigned to
   */
  public record Partition(
      String topic,
      int partition,
      @Nullable Long offset,
      @Nullable Long endOffset,
      @Nullable Long lag,
      @Nullable Long lagSeconds,
      long expiringRecords,
      long lostRecords,
      List<String> members) {}

  /**
   * A member.
   *
   * @param partitions how many it is assigned
   * @param lag the sum of theirs
   */
  public record Member(
      String id, String clientId, String address, @Nullable String pod, int partitions, long lag) {}
}

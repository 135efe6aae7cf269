package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.PartitionLag;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * How far groups are behind. The counts are of the partitions that something is not known of.
 *
 * @param byGroup the partitions that each group has an offset in, and whose leader answered
 * @param unanswered those that have no leader, or whose leader did not answer
 * @param unchecked those with unread records that could not be compared with their retention
 * @param undated those whose oldest unread record was not reached in time
 * @param unreadable those that the operator may not read, so that a marker looks like a record
 * @param inDoubt by group, those where retention takes a single offset that may be a marker
 */
public record LagReading(
    Map<String, List<PartitionLag>> byGroup,
    int unanswered,
    int unchecked,
    int undated,
    int unreadable,
    Map<String, Integer> inDoubt) {

  public List<PartitionLag> of(String group) {
    return byGroup.getOrDefault(group, List.of());
  }

  /** The records that a group has yet to consume, in each topic that passes the test. */
  public Map<String, Long> recordsByTopic(String group, Predicate<String> topics) {
    return of(group).stream()
        .filter(lag -> topics.test(lag.topic()))
        .collect(Collectors.toMap(PartitionLag::topic, PartitionLag::records, Long::sum));
  }
}

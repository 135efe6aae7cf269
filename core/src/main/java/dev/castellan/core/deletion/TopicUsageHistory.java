package dev.castellan.core.deletion;

import dev.castellan.core.model.GroupMember;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What repeated readings have shown of a topic on a cluster without the guard, where nothing else
 * remembers its use. It starts empty, so a new operator watches for a whole window again.
 *
 * @param written the sum of the end offsets when they were last read; negative if they never were
 * @param writtenAt when they were last seen to have moved
 * @param positions the sum of each group's offsets when they were last read
 * @param reading the groups that the last reading showed on the topic
 * @param readAt when each group was last on the topic, within the window
 * @param watchedSince since when nothing has kept the operator from seeing the topic's use
 * @param inDoubt whether the last reading could have missed a use
 * @param usedAt the last use that was seen, or that a missing permission may have hidden
 */
public record TopicUsageHistory(
    Instant lookedAt,
    long written,
    @Nullable Instant writtenAt,
    Map<String, Long> positions,
    Set<String> reading,
    Map<String, Instant> readAt,
    Instant watchedSince,
    boolean inDoubt,
    @Nullable Instant usedAt) {
  /** Readings come every few seconds. After a longer break, a member may have come and gone. */
  static final Duration LONGEST_BREAK = Duration.ofSeconds(30);

  /** Before the first reading. */
  public static TopicUsageHistory start(Instant now) {
    return new TopicUsageHistory(now, -1, null, Map.of(), Set.of(), Map.of(), now, true, null);
  }

  /**
   * Adds a reading. What the last one showed may have gone on until this one, so it counts as seen
   * now.
   *
   * @param ends the sum of the topic's end offsets; negative when a partition did not answer
   */
  public TopicUsageHistory next(
      String topic, long ends, GroupUsageCheck groups, Duration window, Instant now) {
    Set<String> present =
        groups.members(topic).stream()
            .map(GroupMember::group)
            .collect(Collectors.toCollection(HashSet::new));
    Set<String> users = new HashSet<>(present);
    users.addAll(committers(topic, groups));
    boolean moved = written >= 0 && ends >= 0 && ends != written;
    boolean hidden = !groups.missingPermissions().isEmpty();
    boolean used = moved || hidden || !users.isEmpty() || !reading.isEmpty();

    Map<String, Instant> read = new HashMap<>(readAt);
    users.addAll(reading);
    users.forEach(group -> read.put(group, now));
    List<String> rebalancing = groups.rebalancing(topic, read.keySet());
    rebalancing.forEach(group -> read.replace(group, now));
    read.values().removeIf(at -> at.plus(window).isBefore(now));

    boolean doubt = ends < 0 || !rebalancing.isEmpty() || !groups.complete() || hidden;
    // New groups come up all the time, and must not start the window again. But one that has been
    // rebalancing since before the window could begin may be an old reader of this topic.
    doubt |= inDoubt && !groups.rebalancingWithNoTopic().isEmpty();
    boolean unbroken = !doubt && !inDoubt && !lookedAt.plus(LONGEST_BREAK).isBefore(now);
    Map<String, Long> known = new HashMap<>(positions);
    known.putAll(groups.positions(topic));
    return new TopicUsageHistory(
        now,
        ends < 0 ? written : ends,
        moved ? now : writtenAt,
        known,
        present,
        read,
        unbroken ? watchedSince : now,
        doubt,
        used ? now : usedAt);
  }

  /**
   * The groups whose offsets have moved: a member between two readings, or a consumer that commits
   * without joining. Offsets that are seen for the first time after a doubtful reading may be old.
   */
  private Set<String> committers(String topic, GroupUsageCheck groups) {
    Set<String> committers = new HashSet<>();
    groups
        .positions(topic)
        .forEach(
            (group, position) -> {
              Long before = positions.get(group);
              if ((before == null ? !inDoubt : !before.equals(position))
                  && !groups.isIgnored(group)) {
                committers.add(group);
              }
            });
    return committers;
  }
}

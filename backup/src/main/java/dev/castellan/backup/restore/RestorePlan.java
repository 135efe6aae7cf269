package dev.castellan.backup.restore;

import dev.castellan.backup.archive.ReadPlan;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreProgress.Gap;
import dev.castellan.core.restore.TopicCut;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What a restore copies, and from which objects. */
record RestorePlan(String point, List<Topic> topics) {
  record Topic(RestoreProgress.Topic summary, TopicCut cut, TopicArchive archive, ReadPlan read) {
    String target() {
      return summary.target();
    }

    private Stream<Gap> gaps() {
      return Stream.concat(
          read.gaps().stream()
              .map(gap -> new Gap(summary.name(), gap.partition(), gap.from(), gap.to())),
          cut.uncopied().stream()
              .map(gap -> new Gap(summary.name(), gap.partition(), gap.from(), gap.to())));
    }
  }

  /** The same records, from the objects that the store has now. */
  RestorePlan withCurrentObjects() {
    return new RestorePlan(
        point,
        topics.stream()
            .map(
                one ->
                    new Topic(
                        one.summary(),
                        one.cut(),
                        one.archive(),
                        one.archive().plan(one.cut().source().topic(), one.cut().offsets())))
            .toList());
  }

  /** At most this many. */
  long records() {
    return topics.stream().mapToLong(topic -> topic.read().records()).sum();
  }

  Instant restoredUntil() {
    return Collections.min(topics.stream().map(topic -> topic.cut().time()).toList());
  }

  List<Gap> gaps() {
    return topics.stream().flatMap(Topic::gaps).toList();
  }
}

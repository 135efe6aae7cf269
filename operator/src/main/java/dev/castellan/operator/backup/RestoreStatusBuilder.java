package dev.castellan.operator.backup;

import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what one reconcile learns about a restore. The rest of the status stays as it was. */
final class RestoreStatusBuilder {
  private static final int MAX_LISTED = 100;

  private final StatusWriter writer;
  private final EventRecorder events;
  private final Clock clock;
  private final KafkaRestore restore;
  private final KafkaRestoreStatus before;
  private @Nullable ClusterRef cluster;
  private @Nullable RestoreProgress progress;

  RestoreStatusBuilder(
      StatusWriter writer, EventRecorder events, Clock clock, KafkaRestore restore) {
    this.writer = writer;
    this.events = events;
    this.clock = clock;
    this.restore = restore;
    before = Objects.requireNonNullElse(writer.latest(restore), KafkaRestoreStatus.EMPTY);
    cluster = before.cluster();
  }

  /** The status as last reported, which the API server may not hold yet. */
  KafkaRestoreStatus last() {
    return before;
  }

  void bind(ClusterKey key) {
    cluster = key.toRef();
  }

  /** A process that has just started knows less than the status does. */
  void progress(RestoreProgress reported) {
    if (reported.point() != null) {
      progress = reported;
    }
  }

  void write(ReadyCondition outcome) {
    Reason reason = outcome.reason();
    if (Condition.find(before.conditions(), Condition.READY)
        .filter(ready -> ready.reason().equals(reason.text()))
        .isEmpty()) {
      if (reason.kind() == Reason.Kind.STALLED) {
        events.warning(restore, reason.text(), outcome.message());
      } else if (reason == Reason.COMPLETED) {
        events.normal(restore, reason.text(), outcome.message());
      }
    }
    long generation = Objects.requireNonNullElse(restore.getMetadata().getGeneration(), 0L);
    List<Condition> conditions =
        StatusConditions.of(
            before.conditions(), reason, outcome.message(), generation, clock.instant());
    writer.write(
        restore,
        WritePriority.URGENT,
        progress == null
            ? unchanged(conditions, generation)
            : of(progress, conditions, generation));
  }

  /** The message of Completed. */
  static String summary(KafkaRestoreStatus status) {
    List<String> message = new ArrayList<>();
    message.add(
        String.format(
            Locale.ROOT,
            "Restored and verified %,d records, until %s.",
            Objects.requireNonNullElse(status.records(), 0L),
            status.restoredUntil()));
    List<String> unmoved =
        Stream.ofNullable(status.groups())
            .flatMap(List::stream)
            .filter(group -> !group.restored())
            .map(group -> PrintableText.quote(group.name()))
            .toList();
    if (!unmoved.isEmpty()) {
      message.add(
          "The offsets of %s were not set; status.groups says why."
              .formatted(NameList.some(unmoved)));
    }
    if (status.gaps() != null) {
      message.add(
          "The backup lacks records that Kafka removed before they were copied; see status.gaps.");
    }
    return String.join(" ", message);
  }

  private KafkaRestoreStatus unchanged(List<Condition> conditions, long generation) {
    return new KafkaRestoreStatus(
        conditions,
        generation,
        cluster,
        before.point(),
        before.restoredUntil(),
        before.topics(),
        before.records(),
        before.percent(),
        before.verified(),
        before.groups(),
        before.gaps());
  }

  private KafkaRestoreStatus of(RestoreProgress now, List<Condition> conditions, long generation) {
    boolean verified = now.phase() == RestoreProgress.Phase.COMPLETED;
    List<BackupStatus.Gap> gaps =
        now.gaps().stream()
            .limit(MAX_LISTED)
            .map(gap -> new BackupStatus.Gap(gap.topic(), gap.partition(), gap.from(), gap.to()))
            .toList();
    List<KafkaRestoreStatus.Group> groups =
        now.groups().stream()
            .map(
                group ->
                    new KafkaRestoreStatus.Group(
                        PrintableText.name(group.name()),
                        group.partitions(),
                        group.refusal() == null,
                        group.refusal()))
            .sorted(Comparator.comparing(KafkaRestoreStatus.Group::restored))
            .limit(MAX_LISTED)
            .toList();
    return new KafkaRestoreStatus(
        conditions,
        generation,
        cluster,
        before.point() != null ? before.point() : now.point(),
        Objects.toString(now.restoredUntil(), null),
        now.topics().stream()
            .limit(MAX_LISTED)
            .map(
                topic ->
                    new KafkaRestoreStatus.Topic(topic.name(), topic.topicId(), topic.target()))
            .toList(),
        now.records(),
        now.percent(),
        verified ? true : null,
        verified ? groups : null,
        gaps.isEmpty() ? null : gaps);
  }
}

package dev.castellan.operator.query;

import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.TopicReport.Deletion;
import dev.castellan.core.settings.Durations;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BackupCheck;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Puts a deletion that nobody has asked for through the deletion planner. */
final class DeletionDryRun {
  private DeletionDryRun() {}

  static Deletion of(
      QueryContext context, TopicState topic, boolean holdsRecords, TopicClientsReader clients) {
    Marker.Owner owner = context.owner(topic.name());
    KafkaTopic resource = owner == null ? null : context.resourceOf(owner);
    if (resource == null) {
      return new Deletion(
          "No KafkaTopic manages it. Kafka's own tools would delete it at once, with no check and no grace period.",
          true);
    }
    Instant now = context.now();
    if (!resource.isMarkedForDeletion()) {
      resource.getMetadata().setDeletionTimestamp(now.toString());
    }
    DeletionRequest request = DeletionRequest.of(resource);
    DeletionPlanner planner = new DeletionPlanner(context.cluster, now);
    Optional<DeletionDecision> early = planner.precheck(request, DeletionCause.RESOURCE_DELETED);
    if (early.isPresent()) {
      return new Deletion("Deleting its KafkaTopic would " + words(early.get(), now), false);
    }
    Instant arrivedAt = now.minus(DeletionPlanner.BURST_WINDOW);
    DeletionRequest idle =
        request.with(
            new Checks(DeletionCause.RESOURCE_DELETED, arrivedAt, false, holdsRecords, null));
    String end =
        words(
            Objects.requireNonNull(
                planner
                    .plan(List.of(idle), context.markers(), count -> true)
                    .decisions()
                    .get(request.uid())),
            now);
    String wait =
        clients
            .check()
            .check(topic, context.rules.inUseWindow())
            .filter(busy -> !request.has(Annotations.FORCE_DELETE))
            .map(
                busy ->
                    "wait until the topic has been idle for %s. %s Then it would "
                        .formatted(Durations.format(context.rules.inUseWindow()), busy.evidence()))
            .orElse("");
    String backup =
        BackupCheck.isBackedUp(context.cluster, topic.name())
            ? " It goes only once the backup holds its records, and can be restored from there."
            : "";
    return new Deletion("Deleting its KafkaTopic would " + wait + end + backup, true);
  }

  private static String words(DeletionDecision decision, Instant now) {
    if (decision instanceof DeletionDecision.Keep keep) {
      return "keep the topic, because " + keep.cause() + ".";
    }
    if (decision instanceof DeletionDecision.Wait wait) {
      return "wait with " + wait.reason().text() + ": " + wait.message();
    }
    if (decision instanceof DeletionDecision.Close close) {
      return "close the topic to clients, and delete it after a grace period of "
          + Durations.format(Duration.between(now, close.purgeAt()))
          + ".";
    }
    if (decision instanceof DeletionDecision.Delete) {
      return "delete the topic for good.";
    }
    throw new IllegalStateException("Unhandled decision: " + decision);
  }
}

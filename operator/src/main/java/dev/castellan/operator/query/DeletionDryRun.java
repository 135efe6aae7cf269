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
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BackupCheck;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Puts deletions that nobody has asked for through the deletion planner. */
final class DeletionDryRun {
  private final QueryContext context;
  private final Instant now;
  private final DeletionPlanner planner;

  DeletionDryRun(QueryContext context) {
    this.context = context;
    now = context.now();
    planner = new DeletionPlanner(context.cluster, now);
  }

  static Deletion of(
      QueryContext context, TopicState topic, boolean holdsRecords, TopicClientsReader clients) {
    Marker.Owner owner = context.owner(topic.name());
    KafkaTopic resource = owner == null ? null : context.resourceOf(owner);
    if (resource == null) {
      return new Deletion(
          "No KafkaTopic manages it. Kafka's own tools would delete it at once, with no check and no grace period.",
          true);
    }
    DeletionDryRun run = new DeletionDryRun(context);
    return run.outcome(run.request(resource, holdsRecords), topic, clients, false);
  }

  /** As if the resource had been deleted a moment ago, and its topic were idle. */
  DeletionRequest request(KafkaTopic resource, boolean holdsRecords) {
    KafkaTopic deleted = new KafkaTopic();
    deleted.setMetadata(resource.getMetadata().edit().build());
    deleted.setSpec(resource.getSpec());
    deleted.setStatus(resource.getStatus());
    if (!deleted.isMarkedForDeletion()) {
      deleted.getMetadata().setDeletionTimestamp(now.toString());
    }
    Instant arrivedAt = now.minus(DeletionPlanner.BURST_WINDOW);
    return DeletionRequest.of(deleted)
        .with(new Checks(DeletionCause.RESOURCE_DELETED, arrivedAt, false, holdsRecords, null));
  }

  /** Whether they make a mass deletion together. */
  boolean areHeld(List<DeletionRequest> requests, LongPredicate atLeastStay) {
    List<DeletionRequest> passed =
        requests.stream()
            .filter(one -> planner.precheck(one, DeletionCause.RESOURCE_DELETED).isEmpty())
            .toList();
    return planner.plan(passed, context.markers(), atLeastStay).hold() != null;
  }

  /**
   * @param clients null to leave out whether the topic is in use
   * @param held whether it is one of a mass deletion
   */
  Deletion outcome(
      DeletionRequest request,
      TopicState topic,
      @Nullable TopicClientsReader clients,
      boolean held) {
    Optional<DeletionDecision> early = planner.precheck(request, DeletionCause.RESOURCE_DELETED);
    if (early.isPresent()) {
      return new Deletion("Deleting its KafkaTopic would " + words(early.get(), now), false);
    }
    String end =
        words(
            Objects.requireNonNull(
                planner
                    .plan(List.of(request), context.markers(), count -> true)
                    .decisions()
                    .get(request.uid())),
            now);
    String wait =
        Optional.ofNullable(clients)
            .flatMap(known -> known.check().check(topic, context.rules.inUseWindow()))
            .filter(busy -> !request.has(Annotations.FORCE_DELETE))
            .map(
                busy ->
                    "wait until the topic has been idle for %s. %s Then it would "
                        .formatted(Durations.format(context.rules.inUseWindow()), busy.evidence()))
            .orElse("");
    String hold =
        held && request.checks().holdsRecords()
            ? "wait for a person, with " + Reason.MASS_DELETION_HELD.text() + ". Then it would "
            : "";
    String backup =
        BackupCheck.isBackedUp(context.cluster, topic.name())
            ? " It goes only once the backup holds its records, and can be restored from there."
            : "";
    return new Deletion("Deleting its KafkaTopic would " + wait + hold + end + backup, true);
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

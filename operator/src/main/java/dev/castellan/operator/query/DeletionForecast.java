package dev.castellan.operator.query;

import dev.castellan.core.deletion.Candidate;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.Step;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.report.TopicReport.Deletion;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.topic.KafkaTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Puts a deletion that nobody has asked for through the deletion planner. */
final class DeletionForecast {
  private DeletionForecast() {}

  static Deletion of(Inquiry inquiry, TopicState topic, boolean holdsRecords, Audience audience) {
    Marker.Owner owner = inquiry.owner(topic.name());
    KafkaTopic resource =
        owner == null
            ? null
            : inquiry
                .kube
                .client()
                .resources(KafkaTopic.class)
                .inNamespace(owner.namespace())
                .withName(owner.name())
                .get();
    if (resource == null) {
      return new Deletion(
          "No KafkaTopic manages it. Kafka's own tools would delete it at once, with no check and no grace period.",
          true);
    }
    Instant now = inquiry.kube.clock().instant();
    if (!resource.isMarkedForDeletion()) {
      resource.getMetadata().setDeletionTimestamp(now.toString());
    }
    Wish wish = Wish.of(resource);
    DeletionPlanner planner = new DeletionPlanner(inquiry.cluster, now);
    Optional<Step> screened = planner.screen(wish, Ground.FIRM);
    if (screened.isPresent()) {
      return new Deletion("Deleting its KafkaTopic would " + words(screened.get(), now), false);
    }
    Candidate idle =
        new Candidate(
            topic.name(),
            wish,
            Ground.FIRM,
            now.minus(DeletionPlanner.LINGER),
            holdsRecords,
            null,
            false);
    String end =
        words(
            Objects.requireNonNull(
                planner
                    .plan(List.of(idle), inquiry.markers(), count -> true)
                    .steps()
                    .get(wish.uid())),
            now);
    String wait =
        audience
            .check()
            .check(topic, inquiry.rules.inUseWindow())
            .filter(busy -> !wish.force())
            .map(
                busy ->
                    "wait until the topic has been idle for %s. %s Then it would "
                        .formatted(Durations.format(inquiry.rules.inUseWindow()), busy.evidence()))
            .orElse("");
    return new Deletion("Deleting its KafkaTopic would " + wait + end, true);
  }

  private static String words(Step step, Instant now) {
    if (step instanceof Step.Keep keep) {
      return "keep the topic, because " + keep.cause() + ".";
    }
    if (step instanceof Step.Wait wait) {
      return "wait with " + wait.reason().text() + ": " + wait.message();
    }
    if (step instanceof Step.Close close) {
      return "close the topic to clients, and delete it after a grace period of "
          + Durations.format(Duration.between(now, close.purgeAt()))
          + ".";
    }
    return "delete the topic for good.";
  }
}

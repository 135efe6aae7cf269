package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.MassDeletionHoldId;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One cluster's hold on a mass deletion, from its announcement to its end. */
final class MassDeletionHold {

  /** At least this many managed topics with records stay if these are deleted. */
  private record Minority(Set<String> topics, long staying) {}

  private final DeletionContext context;
  private final EventRecorder events;
  private @Nullable Hold hold;
  private int held;

  /** The last deletions that were found to be no majority, which can wait for a day. */
  private Minority minority = new Minority(Set.of(), 0);

  /** The hold in the cluster's status carries over, so that a restart does not end it. */
  MassDeletionHold(DeletionContext context, EventRecorder events) {
    this.context = context;
    this.events = events;
    hold = context.cluster().status().hold();
  }

  @Nullable Hold status() {
    return hold;
  }

  int size() {
    return held;
  }

  /** Whether the request has been reported as held. */
  boolean covers(DeletionRequest request) {
    return (hold != null
            && MassDeletionHoldId.covers(
                context.cluster().getMetadata().getUid(), hold.id(), request))
        || Condition.find(request.resource().status().conditions(), Condition.READY)
            .filter(ready -> Reason.MASS_DELETION_HELD.text().equals(ready.reason()))
            .isPresent();
  }

  void set(Hold next, int size) {
    if (hold == null || !hold.id().equals(next.id())) {
      events.warning(
          context.cluster(),
          Reason.MASS_DELETION_HELD.text(),
          "The deletion of %d topics that hold records waits for a person, as hold %s."
              .formatted(size, next.id()));
    }
    hold = next;
    held = size;
  }

  void end() {
    hold = null;
    held = 0;
  }

  /** Whether so many managed topics hold records, besides those that are being deleted. */
  boolean atLeastStay(long count, List<DeletionRequest> requests) {
    Set<String> names =
        requests.stream().map(DeletionRequest::topicName).collect(Collectors.toSet());
    if (names.equals(minority.topics()) && count <= minority.staying()) {
      return true;
    }
    List<TopicState> others =
        context.managedTopics().stream().filter(topic -> !names.contains(topic.name())).toList();
    boolean stay =
        new RecordCounter(context.admin()).atLeastHoldRecords(count, others, batch -> batch);
    if (stay) {
      minority = new Minority(names, count);
    }
    return stay;
  }
}

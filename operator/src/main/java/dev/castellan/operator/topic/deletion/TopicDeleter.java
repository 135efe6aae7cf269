package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.model.GroupUse;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicDeletionDisabledException;
import org.apache.kafka.common.errors.UnknownTopicIdException;

/** The step that cannot be undone: tombstone, lease, then the deletion by id. Safe to repeat. */
record TopicDeleter(DeletionContext context, LeaderLease lease) {
  static final String LEASE_IN_DOUBT = "The operator could not confirm its lease.";

  private static final int TOPICS_PER_REQUEST = 500;
  private static final int MAX_GROUPS_NAMED = 5;

  /** So many names of any characters fit in one marker. */
  private static final int MAX_READERS = 20;

  /** Short enough to end within the lease that was just confirmed. */
  private static final int TIMEOUT_MS = 10_000;

  /** Only the controller's setting counts, so ask it to delete an id that no topic has. */
  boolean isDisabled() {
    return delete(List.of(Uuid.randomUuid())).values().stream()
        .anyMatch(TopicDeletionDisabledException.class::isInstance);
  }

  /** Returns the failures, by topic name. */
  Map<String, Throwable> deleteAll(List<Tombstone> topics) {
    Map<String, Throwable> failures = new HashMap<>();
    context.markers().put(topics).forEach((marker, cause) -> failures.put(marker.subject(), cause));
    List<Tombstone> marked = topics.stream().filter(t -> !failures.containsKey(t.topic())).toList();
    for (List<Tombstone> batch : RequestBatches.of(marked, TOPICS_PER_REQUEST)) {
      if (lease.confirm()) {
        delete(batch, failures);
      } else {
        KafkaException lost = new KafkaException(LEASE_IN_DOUBT);
        batch.forEach(topic -> failures.put(topic.topic(), lost));
      }
    }
    return failures;
  }

  /** A sentence on the offsets that went with a topic, with a space before it; or nothing. */
  static String offsetsLost(String topic, GroupReading groups) {
    List<String> names =
        groups.of(topic).stream().filter(GroupUse::hasOffsets).map(GroupUse::group).toList();
    return names.isEmpty() ? "" : " The offsets of " + named(names) + " went with it.";
  }

  /** The groups that have members on a topic, for its tombstone. */
  static List<String> readers(String topic, GroupReading groups) {
    return groups.of(topic).stream()
        .filter(use -> use.members() > 0)
        .map(use -> ClientText.truncate(use.group()))
        .limit(MAX_READERS)
        .toList();
  }

  static String named(Collection<String> groups) {
    return (groups.size() == 1 ? "group " : "groups ")
        + NameList.some(groups.stream().sorted().toList(), MAX_GROUPS_NAMED, PrintableText::quote);
  }

  private void delete(List<Tombstone> batch, Map<String, Throwable> failures) {
    var refused = delete(batch.stream().map(topic -> Uuid.fromString(topic.topicId())).toList());
    for (Tombstone topic : batch) {
      KafkaException failure = refused.get(Uuid.fromString(topic.topicId()));
      if (failure == null || failure instanceof UnknownTopicIdException) {
        context.deleted(topic.topic(), topic.topicId());
      } else {
        failures.put(topic.topic(), failure);
      }
    }
  }

  private Map<Uuid, KafkaException> delete(List<Uuid> ids) {
    return new KafkaAdmin(context.admin(), TIMEOUT_MS).deleteTopics(ids);
  }
}

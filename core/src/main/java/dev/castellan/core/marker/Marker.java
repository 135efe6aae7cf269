package dev.castellan.core.marker;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A fact kept in the Kafka cluster's own metadata, where it outlives pods and the operator. */
public sealed interface Marker {

  /** What the marker is about. Of two markers of one kind and subject, the later one counts. */
  String subject();

  /**
   * A KafkaTopic manages this topic.
   *
   * @param topicId null until the topic is known to exist
   * @param keys the settings that the spec declared
   * @param protect the deletion policy is Protect: no client may delete the topic or its records
   * @param allowDeleteRecords clients may trim the topic with DeleteRecords
   */
  record Owner(
      String topic,
      String namespace,
      String name,
      @Nullable String topicId,
      Set<String> keys,
      boolean protect,
      boolean allowDeleteRecords)
      implements Marker {
    public Owner {
      topic = topic.intern();
      namespace = namespace.intern();
      name = name.intern();
      topicId = topicId == null ? null : topicId.intern();
      keys = keys.stream().map(String::intern).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public String subject() {
      return topic;
    }

    public boolean isResource(String otherNamespace, String otherName) {
      return namespace.equals(otherNamespace) && name.equals(otherName);
    }
  }

  /** The topic's resource was deleted; it is closed to clients and kept until {@code purgeAt}. */
  record Closed(
      String topic,
      String topicId,
      String namespace,
      String name,
      Instant closedAt,
      Instant purgeAt)
      implements Marker {

    /**
     * Closes an empty topic that the operator is about to create for a moment, and whose id it
     * cannot know yet. No namespace can restore it.
     */
    public static Closed standIn(String topic, Instant now) {
      return new Closed(topic, "", "", "", now, now);
    }

    public boolean isStandIn() {
      return topicId.isEmpty();
    }

    public boolean covers(String id) {
      return isStandIn() || topicId.equals(id);
    }

    @Override
    public String subject() {
      return topic;
    }
  }

  /**
   * Clients may not auto-create the name. It is written just before the topic is deleted.
   *
   * @param counted whether it counts towards the limit on mass deletion
   * @param managed whether a KafkaTopic managed the topic, so that CreateTopics is refused too
   * @param groups those that had members on the topic when it was deleted
   */
  record Tombstone(
      String topic,
      String topicId,
      Instant deletedAt,
      boolean counted,
      boolean managed,
      List<String> groups)
      implements Marker {
    public Tombstone {
      groups = List.copyOf(groups);
    }

    @Override
    public String subject() {
      return topic;
    }
  }

  /**
   * The controller has confirmed that this topic id is gone, so its directories may be removed.
   *
   * @param offsetsCleared no group is left with an offset on the deleted topic
   */
  record Deleted(String topic, String topicId, Instant deletedAt, boolean offsetsCleared)
      implements Marker {
    @Override
    public String subject() {
      return topicId;
    }
  }

  /** A client was refused the auto-creation of a tombstoned name, and this has been reported. */
  record Blocked(String topic, String clientId, String address, @Nullable String pod)
      implements Marker {
    @Override
    public String subject() {
      return subject(topic, clientId, address);
    }

    public static String subject(String topic, String clientId, String address) {
      return topic + "/" + address + "/" + clientId;
    }
  }

  /**
   * Retention and compaction are turned off on a closed topic, and for a while after it is
   * restored.
   *
   * @param overrides those that the topic gets back afterwards, of the settings that were replaced
   * @param closedAt null once the topic is open again
   * @param until the earliest time at which the settings are put back
   */
  record SuspendedRetention(
      String topic,
      String topicId,
      Map<String, String> overrides,
      @Nullable Instant closedAt,
      Instant until)
      implements Marker {
    public SuspendedRetention {
      overrides = Map.copyOf(overrides);
    }

    @Override
    public String subject() {
      return topic;
    }
  }

  /**
   * min.insync.replicas is lowered while the topic's replicas move.
   *
   * @param declared what the topic gets afterwards; null for the cluster's value
   */
  record LoweredMinIsr(String topic, String topicId, String lowered, @Nullable String declared)
      implements Marker {
    @Override
    public String subject() {
      return topic;
    }
  }

  /**
   * The part of the cluster's {@code spec.topics} that the guard enforces.
   *
   * @param ignore globs of the topics that get no tombstone
   * @param managedExpire whether the tombstones of managed topics end with the TTL too
   */
  record Policy(
      boolean protectManaged, Duration tombstoneTtl, List<String> ignore, boolean managedExpire)
      implements Marker {
    public static final String SUBJECT = "cluster";

    /** Holds while no policy is written. */
    public static final Policy DEFAULT = new Policy(true, Duration.ofDays(7), List.of(), false);

    public Policy {
      ignore = List.copyOf(ignore);
    }

    public boolean hasExpired(Tombstone tombstone, Instant now) {
      return (managedExpire || !tombstone.managed())
          && !now.isBefore(tombstone.deletedAt().plus(tombstoneTtl));
    }

    @Override
    public String subject() {
      return SUBJECT;
    }
  }
}

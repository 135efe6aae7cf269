package dev.castellan.core.marker;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A record kept in the Kafka cluster's own metadata, where it outlives pods and the operator. */
public sealed interface Marker {

  /** What the marker is about. Of two markers of one kind and subject, the later one counts. */
  String subject();

  /** A marker of which each topic name has one. */
  sealed interface OfTopic extends Marker {
    String topic();

    @Override
    default String subject() {
      return topic();
    }
  }

  /**
   * A KafkaTopic manages this topic.
   *
   * @param topicId null until the topic is known to exist
   * @param keys the settings that the spec declared
   * @param protect the deletion policy is Protect: no client may delete the topic or its records
   * @param allowDeleteRecords clients may trim the topic with DeleteRecords
   * @param sharedWith by namespace, Kafka's names of the operations that its users may have
   */
  record Owner(
      String topic,
      String namespace,
      String name,
      @Nullable String topicId,
      Set<String> keys,
      boolean protect,
      boolean allowDeleteRecords,
      Map<String, Set<String>> sharedWith)
      implements OfTopic {
    public Owner {
      keys = Set.copyOf(keys);
      sharedWith = Map.copyOf(sharedWith);
    }

    /** Of a topic that is not shared. */
    public Owner(
        String topic,
        String namespace,
        String name,
        @Nullable String topicId,
        Set<String> keys,
        boolean protect,
        boolean allowDeleteRecords) {
      this(topic, namespace, name, topicId, keys, protect, allowDeleteRecords, Map.of());
    }

    public Owner withShares(Map<String, Set<String>> shares) {
      return new Owner(topic, namespace, name, topicId, keys, protect, allowDeleteRecords, shares);
    }

    public boolean isResource(String otherNamespace, String otherName) {
      return namespace.equals(otherNamespace) && name.equals(otherName);
    }
  }

  /**
   * A KafkaTopic asks for this topic but does not manage it yet, as while its adoption waits.
   * Written only where the name lies within the prefix of another namespace.
   */
  record Declared(String topic, String namespace, String name) implements OfTopic {}

  /**
   * The topic's resource was deleted; it is closed to clients and kept until {@code purgeAt}.
   *
   * @param forBackup it has no grace period, and is closed only for the backup to get its last
   *     records
   */
  record Closed(
      String topic,
      String topicId,
      String namespace,
      String name,
      Instant closedAt,
      Instant purgeAt,
      boolean forBackup)
      implements OfTopic {

    /** Of a topic in its grace period. */
    public Closed(
        String topic,
        String topicId,
        String namespace,
        String name,
        Instant closedAt,
        Instant purgeAt) {
      this(topic, topicId, namespace, name, closedAt, purgeAt, false);
    }

    /**
     * Closes an empty topic that the operator is about to create for a moment, and whose id it
     * cannot know yet. No namespace can restore it.
     */
    public static Closed placeholder(String topic, Instant now) {
      return new Closed(topic, "", "", "", now, now);
    }

    public boolean isPlaceholder() {
      return topicId.isEmpty();
    }

    public boolean covers(String id) {
      return isPlaceholder() || topicId.equals(id);
    }
  }

  /**
   * A KafkaRestore writes to this topic, which is closed to clients meanwhile.
   *
   * @param uid the KafkaRestore's
   * @param topicId null until the topic is known to be empty with this marker in force
   * @param keys the settings that are replaced meanwhile, besides those of retention
   * @param overrides those of them that the topic gets back afterwards
   */
  record Restoring(
      String topic,
      String namespace,
      String name,
      String uid,
      @Nullable String topicId,
      Set<String> keys,
      Map<String, String> overrides)
      implements OfTopic {
    public Restoring {
      keys = Set.copyOf(keys);
      overrides = Map.copyOf(overrides);
    }

    public Restoring withTopicId(String id) {
      return new Restoring(topic, namespace, name, uid, id, keys, overrides);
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
      implements OfTopic {
    public Tombstone {
      groups = List.copyOf(groups);
    }

    public Tombstone at(Instant time) {
      return new Tombstone(topic, topicId, time, counted, managed, groups);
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
      implements OfTopic {
    public SuspendedRetention {
      overrides = Map.copyOf(overrides);
    }
  }

  /**
   * min.insync.replicas is lowered while the topic's replicas move.
   *
   * @param declared what the topic gets afterwards; null for the cluster's value
   */
  record LoweredMinIsr(String topic, String topicId, String lowered, @Nullable String declared)
      implements OfTopic {}

  /**
   * A topic of an external cluster refuses writes while the backup gets its last records.
   *
   * @param overrides those that the topic gets back if it stays, of the settings that were replaced
   */
  record ReadOnly(String topic, String topicId, Map<String, String> overrides) implements OfTopic {
    public ReadOnly {
      overrides = Map.copyOf(overrides);
    }
  }

  /**
   * A KafkaUser has, or had, this principal. It is written before Kafka gets anything else for it.
   *
   * @param prefix the tenant's; null in the cluster's own namespace
   * @param password null without one
   * @param certificates null when none from the clients CA is valid
   * @param revokedAt when the principal had lost everything else; null while it is in use
   */
  record User(
      String principal,
      String namespace,
      String name,
      @Nullable String prefix,
      @Nullable UserPassword password,
      @Nullable UserCertificates certificates,
      @Nullable Instant revokedAt)
      implements Marker {
    public boolean isRevoked() {
      return revokedAt != null;
    }

    public User revoked(Instant now) {
      return new User(principal, namespace, name, prefix, null, certificates, now);
    }

    public User withPrefix(@Nullable String other) {
      return new User(principal, namespace, name, other, password, certificates, revokedAt);
    }

    @Override
    public String subject() {
      return principal;
    }
  }

  /**
   * Tells the certificates that Castellan issued to users from all others. It is first written once
   * every KafkaUser has its marker, so from then on such a certificate needs one.
   *
   * @param keys the public keys of the clients CA and of those that it replaced, in Base64
   */
  record ClientsCa(List<String> keys) implements Marker {
    public static final String SUBJECT = "cluster";

    public ClientsCa {
      keys = List.copyOf(keys);
    }

    @Override
    public String subject() {
      return SUBJECT;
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

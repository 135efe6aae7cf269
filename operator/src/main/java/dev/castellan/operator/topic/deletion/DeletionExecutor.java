package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries out one set of decisions, in batches. Each ends in a release or a wait. */
final class DeletionExecutor {
  /** How soon to check again when a cache turned out to lag. */
  private static final Duration CACHE_LAG = Duration.ofMillis(500);

  private final Clock clock;
  private final EventRecorder events;
  private final LeaderLease lease;
  private final TopicDeleter deleter;
  private final TemporaryTopicConfigs overrides;
  private final DeletionContext context;
  private final Supplier<DeletionCauseReader> causeReaders;
  private final DeletionBackupCheck backup;
  private final ReadOnlyTopics readOnly;
  private final Map<DeletionRequest, DeletionDecision> decisions = new HashMap<>();
  private final Map<DeletionRequest, DeletionCause> causes = new HashMap<>();
  private final Set<DeletionRequest> closesInDoubt = new HashSet<>();
  private final Map<DeletionRequest, DeletionDecision> destructive = new LinkedHashMap<>();

  DeletionExecutor(
      Clock clock,
      EventRecorder events,
      LeaderLease lease,
      TopicDeleter deleter,
      TemporaryTopicConfigs overrides,
      DeletionContext context,
      Supplier<DeletionCauseReader> causeReaders,
      DeletionBackupCheck backup,
      ReadOnlyTopics readOnly) {
    this.backup = backup;
    this.readOnly = readOnly;
    this.causeReaders = causeReaders;
    this.overrides = overrides;
    this.clock = clock;
    this.events = events;
    this.lease = lease;
    this.deleter = deleter;
    this.context = context;
  }

  DeletionDecision retained(KafkaTopic resource, String cause) {
    events.normal(
        context.cluster(),
        "Retained",
        "Kept topic %s and released %s, because %s."
            .formatted(resource.topicName(), nameOf(resource), cause));
    return new DeletionDecision.Release();
  }

  static DeletionDecision unavailable(String cause) {
    return new DeletionDecision.Wait(
        Reason.CLUSTER_UNAVAILABLE,
        "The deletion waits, and is tried again by itself: %s To keep the topic and release this resource, set spec.deletionPolicy: Retain."
            .formatted(cause),
        null);
  }

  /** The owner marker changes hands in one write, so the topic is never without its protection. */
  void handOver(DeletionRequest request, TopicState topic, KafkaTopic successor) {
    Owner owner = context.markers().current().owner(topic.name());
    if (owner != null) {
      Owner next =
          new Owner(
              topic.name(),
              owner.namespace(),
              successor.getMetadata().getName(),
              topic.id(),
              owner.keys(),
              owner.protect(),
              owner.allowDeleteRecords(),
              owner.sharedWith());
      MarkerCache.require(context.markers().put(List.of(next)));
    }
    decisions.put(request, retained(request.resource(), nameOf(successor) + " takes it over"));
  }

  void failedUnlessDecided(DeletionRequest request, String failure) {
    DeletionCause cause = causes.getOrDefault(request, DeletionCause.RESOURCE_DELETED);
    decisions.computeIfAbsent(request, undecided -> failed(request, cause, failure));
  }

  void rememberCause(DeletionRequest request) {
    causes.put(request, request.checks().cause());
  }

  /** The resources for which a marker may have been written, though Kafka did not say so. */
  Set<DeletionRequest> closesInDoubt() {
    return closesInDoubt;
  }

  /** The decision on a failure. An ephemeral namespace does not wait for ever. */
  DeletionDecision failed(DeletionRequest request, DeletionCause cause, String failure) {
    Instant deadline = request.requestedAt().plus(DeletionPlanner.EPHEMERAL_TIMEOUT);
    return cause == DeletionCause.EPHEMERAL_NAMESPACE_DELETED && clock.instant().isAfter(deadline)
        ? retained(request.resource(), cause.explanation() + ", and Kafka did not delete the topic")
        : unavailable(failure);
  }

  /** Carries out a decision that destroys nothing, and keeps any other for {@link #destroy}. */
  void apply(DeletionRequest request, DeletionDecision decision) {
    if (decision instanceof DeletionDecision.Keep && awaitsMinIsr(request)) {
      String message =
          "The topic stays. This resource goes once its replicas have moved, and min.insync.replicas has been put back.";
      decisions.put(request, new DeletionDecision.Wait(Reason.REASSIGNING, message, null));
    } else if (decision instanceof DeletionDecision.Keep keep) {
      decisions.put(request, retained(request.resource(), keep.cause()));
    } else if (decision instanceof DeletionDecision.Close
        || decision instanceof DeletionDecision.Delete) {
      destructive.put(request, decision);
    } else if (decision instanceof DeletionDecision.Wait
        || decision instanceof DeletionDecision.Recheck
        || decision instanceof DeletionDecision.Release) {
      decisions.put(request, decision);
    } else {
      throw new IllegalStateException("Unhandled decision: " + decision);
    }
  }

  /** Where a restart loses the marker, only the resource remembers the setting. */
  private boolean awaitsMinIsr(DeletionRequest one) {
    return !context.markers().isDurable()
        && one.checks().cause() != DeletionCause.CLUSTER_DELETED
        && context.markers().current().find(Marker.LoweredMinIsr.class, one.topicName()) != null;
  }

  /** Closes and deletes what a fresh read of Kafka and Kubernetes confirms. */
  void destroy(GroupReading groups) {
    boolean closable = DeletionRules.of(context.cluster().spec()).topicsCanBeClosed();
    // An ephemeral namespace's topics wait closed, so that they still go if the namespace cannot
    // wait.
    awaitBackup(
        this::behind,
        one ->
            closable
                ? one.checks().cause() == DeletionCause.RESOURCE_DELETED
                : TemporarySettings.readOnly(one.existingTopic(), context.markers().current())
                    == null);
    if (destructive.isEmpty()) {
      return;
    }
    if (deleter.isDisabled()) {
      var wait = DeletionPlanner.deletionDisabled();
      for (DeletionRequest one : destructive.keySet()) {
        apply(one, DeletionPlanner.unlessEphemeral(one.checks().cause(), wait));
      }
      return;
    }
    Set<DeletionRequest> confirmed = confirm();
    awaitBackup(readOnly::awaitLastRecords, one -> !closable && confirmed.contains(one));
    Instant now = clock.instant();
    List<Tombstone> afterBackup = new ArrayList<>();
    Map<Closed, DeletionRequest> closing = new LinkedHashMap<>();
    Map<Tombstone, DeletionRequest> deleting = new LinkedHashMap<>();
    for (DeletionRequest one : destructive.keySet()) {
      DeletionDecision decision = destructive.get(one);
      String topic = one.topicName();
      String id = one.existingTopic().id();
      if (!confirmed.contains(one)) {
        decisions.put(one, new DeletionDecision.Recheck(now.plus(CACHE_LAG)));
      } else if (decision instanceof DeletionDecision.Close close) {
        closing.put(closed(one, now, close.purgeAt(), /* forBackup= */ false), one);
      } else if (decision instanceof DeletionDecision.Delete delete) {
        // Previews come and go without end, so their tombstones must expire as unmanaged ones do.
        boolean managed = one.checks().cause() == DeletionCause.RESOURCE_DELETED;
        List<String> readers = TopicDeleter.readers(topic, groups);
        Tombstone tombstone = new Tombstone(topic, id, now, delete.counted(), managed, readers);
        if (closable && BackupCheck.isBackedUp(context.cluster(), topic)) {
          afterBackup.add(tombstone);
          closing.put(closed(one, now, now, /* forBackup= */ true), one);
        } else {
          deleting.put(tombstone, one);
        }
      } else {
        throw new IllegalStateException("Unhandled decision: " + decision);
      }
    }
    MarkerCache.require(context.markers().put(afterBackup));
    close(closing);
    delete(deleting, groups);
  }

  /** Lets those of the chosen deletions wait for which the check, by topic name, says so. */
  private void awaitBackup(
      Function<List<DeletionRequest>, Map<String, DeletionDecision.Wait>> check,
      Predicate<DeletionRequest> chosen) {
    List<DeletionRequest> deletions =
        destructive.keySet().stream()
            .filter(one -> destructive.get(one) instanceof DeletionDecision.Delete)
            .filter(one -> BackupCheck.isBackedUp(context.cluster(), one.topicName()))
            .filter(chosen)
            .toList();
    Map<String, DeletionDecision.Wait> waiting =
        deletions.isEmpty() ? Map.of() : check.apply(deletions);
    for (DeletionRequest one : deletions) {
      DeletionDecision.Wait wait = waiting.get(one.topicName());
      if (wait != null) {
        destructive.remove(one);
        apply(one, DeletionPlanner.waitOrKeep(one, wait, clock.instant()));
      }
    }
  }

  private Map<String, DeletionDecision.Wait> behind(List<DeletionRequest> deletions) {
    Map<String, DeletionDecision.Wait> waiting = new HashMap<>();
    backup
        .behind(deletions.stream().map(DeletionRequest::existingTopic).toList())
        .forEach((topic, cause) -> waiting.put(topic, DeletionBackupCheck.waitBecause(cause)));
    return waiting;
  }

  private static Closed closed(
      DeletionRequest one, Instant now, Instant purgeAt, boolean forBackup) {
    ObjectMeta meta = one.resource().getMetadata();
    return new Closed(
        one.topicName(),
        one.existingTopic().id(),
        meta.getNamespace(),
        meta.getName(),
        now,
        purgeAt,
        forBackup);
  }

  /**
   * The decision on a resource whose topic is closed only for the backup. It outlasts the topic, or
   * applying it again would bring the records back.
   */
  DeletionDecision afterClosing(DeletionRequest request, Closed closed, DeletionCause cause) {
    Instant deadline = request.requestedAt().plus(DeletionPlanner.EPHEMERAL_TIMEOUT);
    return cause == DeletionCause.RESOURCE_DELETED
            || (cause == DeletionCause.EPHEMERAL_NAMESPACE_DELETED
                && clock.instant().isBefore(deadline))
        ? DeletionBackupCheck.waitBecause(
            "It is closed to clients. "
                + backup.waitingPurges().getOrDefault(closed.topic(), BackupCheck.ASKING))
        : new DeletionDecision.Release();
  }

  /**
   * Ends the ownership of what was released, and lets the topics that stay take writes. A marker
   * that stays is left to the cleaner.
   */
  Map<DeletionRequest, DeletionDecision> finish() {
    DeletionCleaner.attempt(() -> readOnly.follow(decisions));
    List<Owner> owners = new ArrayList<>();
    decisions.forEach(
        (request, decision) -> {
          ObjectMeta resource = request.resource().getMetadata();
          Owner owner = context.markers().current().owner(request.resource().topicName());
          if (decision instanceof DeletionDecision.Release
              && owner != null
              && owner.isResource(resource.getNamespace(), resource.getName())
              && context.markers().current().closed(owner.topic()) == null) {
            owners.add(owner);
          }
        });
    context.markers().remove(owners);
    return decisions;
  }

  private Set<DeletionRequest> confirm() {
    Set<String> names =
        destructive.keySet().stream().map(DeletionRequest::topicName).collect(Collectors.toSet());
    Map<String, TopicState> live = new TopicReader(context.admin()).read(names, Set.of()).topics();
    DeletionCauseReader fresh = causeReaders.get();
    List<DeletionRequest> unchanged =
        destructive.keySet().stream()
            .filter(one -> hasSameReplicas(one.existingTopic(), live.get(one.topicName())))
            .filter(one -> fresh.causeOf(one.resource()) == one.checks().cause())
            .toList();
    return fresh.confirmsCluster() ? new HashSet<>(fresh.unchanged(unchanged)) : Set.of();
  }

  /** Records and use were looked for in the partitions and on the brokers that were known. */
  private static boolean hasSameReplicas(TopicState checked, @Nullable TopicState live) {
    return live != null && replicas(live).equals(replicas(checked));
  }

  private static List<Set<Integer>> replicas(TopicState topic) {
    return topic.partitions().stream().map(partition -> Set.copyOf(partition.replicas())).toList();
  }

  private void close(Map<Closed, DeletionRequest> closing) {
    if (closing.isEmpty()) {
      return;
    }
    if (!lease.confirm()) {
      closing.values().forEach(one -> failedUnlessDecided(one, TopicDeleter.LEASE_IN_DOUBT));
      return;
    }
    for (var failed : overrides.suspendRetention(closing.keySet()).entrySet()) {
      failedUnlessDecided(
          Objects.requireNonNull(closing.remove(failed.getKey())), failed.getValue());
    }
    Map<Marker, Throwable> failures = context.markers().put(closing.keySet());
    closing.forEach(
        (closed, request) -> {
          Throwable failure = failures.get(closed);
          if (failure != null) {
            closesInDoubt.add(request);
            failedUnlessDecided(request, KafkaResult.explain(failure));
            return;
          }
          if (closed.forBackup()) {
            decisions.put(request, new DeletionDecision.Recheck(clock.instant().plus(CACHE_LAG)));
            return;
          }
          Instant purgeAt = closed.purgeAt().truncatedTo(ChronoUnit.SECONDS);
          done(
              request,
              "Topic %s is closed to clients, and will be purged at %s. Until then, applying %s again brings back its records and offsets."
                  .formatted(closed.topic(), purgeAt, nameOf(request.resource())));
        });
  }

  private void delete(Map<Tombstone, DeletionRequest> deleting, GroupReading groups) {
    Map<String, Throwable> failures = deleter.deleteAll(List.copyOf(deleting.keySet()));
    readOnly.forget(
        deleting.keySet().stream()
            .map(Tombstone::topic)
            .filter(topic -> !failures.containsKey(topic))
            .toList());
    deleting.forEach(
        (tombstone, request) -> {
          Throwable failure = failures.get(tombstone.topic());
          if (failure != null) {
            failedUnlessDecided(request, KafkaResult.explain(failure));
            return;
          }
          String lost = TopicDeleter.offsetsLost(tombstone.topic(), groups);
          done(
              request,
              "Deleted topic %s (id %s) of %s.%s"
                  .formatted(
                      tombstone.topic(), tombstone.topicId(), nameOf(request.resource()), lost));
        });
  }

  private void done(DeletionRequest request, String message) {
    events.normal(context.cluster(), "Deleted", message);
    decisions.put(request, new DeletionDecision.Release());
  }

  private static String nameOf(KafkaTopic resource) {
    return "KafkaTopic " + ResourceCache.idOf(resource);
  }
}

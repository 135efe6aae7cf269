package dev.castellan.core.deletion;

import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.Durations;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.crds.topic.DeletionPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks that stand between a deleted KafkaTopic and its topic, in their order. */
public final class DeletionPlanner {
  /** Counted from the latest arrival, so that a burst is seen whole before any of it goes. */
  public static final Duration BURST_WINDOW = Duration.ofSeconds(4);

  /** Time for the pods of an ephemeral namespace to end, and for their groups to notice. */
  public static final Duration EPHEMERAL_TIMEOUT = Duration.ofMinutes(3);

  private static final int MAX_HELD_NAMES = 500;
  private static final String CALL_OFF = "To keep the topic, set spec.deletionPolicy: Retain.";

  /** The decisions are by the resource's uid. */
  public record Plan(Map<String, DeletionDecision> decisions, @Nullable Hold hold, int held) {}

  private final KafkaCluster cluster;
  private final DeletionRules rules;
  private final Instant now;

  public DeletionPlanner(KafkaCluster cluster, Instant now) {
    this.cluster = cluster;
    this.rules = DeletionRules.of(cluster.spec());
    this.now = now;
  }

  /** The checks that need no word from Kafka. Empty when the request passes them. */
  public Optional<DeletionDecision> precheck(DeletionRequest request, DeletionCause cause) {
    if (cause != DeletionCause.RESOURCE_DELETED
        && cause != DeletionCause.EPHEMERAL_NAMESPACE_DELETED) {
      return Optional.of(new DeletionDecision.Keep(cause.explanation()));
    }
    if (request.policy() == DeletionPolicy.RETAIN) {
      return Optional.of(new DeletionDecision.Keep("its deletionPolicy is Retain"));
    }
    return reasonToWait(request).map(wait -> unlessEphemeral(cause, wait));
  }

  /** A namespace must not hang on a deletion that only a person can get going. */
  public static DeletionDecision unlessEphemeral(DeletionCause cause, DeletionDecision.Wait wait) {
    return cause == DeletionCause.RESOURCE_DELETED
        ? wait
        : new DeletionDecision.Keep(
            cause.explanation() + ", and the deletion was held: " + wait.reason().text());
  }

  public static DeletionDecision.Wait deletionDisabled() {
    return new DeletionDecision.Wait(
        Reason.DELETION_DISABLED,
        "The cluster has delete.topic.enable=false. Set it to true in the cluster's configuration"
            + " (spec.config of the KafkaCluster), and the deletion goes on by itself. "
            + CALL_OFF,
        null);
  }

  /**
   * Decides for all of a cluster's requests that passed {@link #precheck}. They count together.
   *
   * @param atLeastStay whether at least so many other managed topics hold records. It is asked only
   *     when that decides, since it takes calls to Kafka.
   */
  public Plan plan(List<DeletionRequest> requests, MarkerSet markers, LongPredicate atLeastStay) {
    List<DeletionRequest> counting =
        requests.stream()
            .filter(one -> one.counts() && !answered(Annotations.KEEP_HELD, one))
            .toList();
    List<DeletionRequest> open =
        counting.stream().filter(one -> !answered(Annotations.DELETE_HELD, one)).toList();
    long count =
        counting.stream().filter(one -> !isLongInGrace(one)).count()
            + recentDeletions(markers, requests);
    Instant burstEnd = latest(open, one -> one.checks().arrivedAt()).plus(BURST_WINDOW);
    boolean holding =
        open.stream().anyMatch(one -> one.checks().wasHeld())
            || (!open.isEmpty()
                && !now.isBefore(burstEnd)
                && (count > rules.massLimit()
                    || (count >= rules.fewestAsMajority() && !atLeastStay.test(count))));
    Hold hold = holding ? hold(open) : null;

    Map<String, DeletionDecision> decisions = new HashMap<>();
    for (DeletionRequest request : requests) {
      Restoring restore = markers.restoring(request.topicName());
      decisions.put(
          request.uid(),
          restore == null ? decide(request, hold, burstEnd) : restoring(request, restore));
    }
    return new Plan(decisions, hold, holding ? open.size() : 0);
  }

  /**
   * Without the guard a resource waits out its grace period, and counts only as a closed topic
   * would.
   */
  private boolean isLongInGrace(DeletionRequest one) {
    TopicInUse usage = one.checks().inUse();
    return !rules.topicsCanBeClosed()
        && !rules.gracePeriod().isZero()
        && !one.has(Annotations.PURGE)
        && (usage == null || usage.gracePeriod())
        && one.requestedAt().plus(rules.massWindow()).isBefore(now)
        && one.checks().arrivedAt().plus(rules.massWindow()).isBefore(now);
  }

  private Optional<DeletionDecision.Wait> reasonToWait(DeletionRequest request) {
    if (request.policy() == DeletionPolicy.PROTECT) {
      return waitFor(
          Reason.PROTECTED,
          "spec.deletionPolicy is Protect. Set it to Delete to delete the topic, or to Retain to"
              + " keep the topic and release this resource.");
    }
    if (request.has(Annotations.PAUSED) || Annotations.isTrue(cluster, Annotations.PAUSED)) {
      return waitFor(
          Reason.PAUSED,
          "The topic would be deleted. Remove the annotation %s from %s to go on. %s"
              .formatted(
                  Annotations.PAUSED,
                  request.has(Annotations.PAUSED) ? "this resource" : "its cluster",
                  CALL_OFF));
    }
    if (!rules.problems().isEmpty()) {
      return waitFor(
          Reason.INVALID_SPEC,
          "No topic is deleted until the KafkaCluster is corrected. "
              + String.join(" ", rules.problems()));
    }
    return Optional.empty();
  }

  private DeletionDecision decide(DeletionRequest request, @Nullable Hold hold, Instant burstEnd) {

    if (request.counts() && answered(Annotations.KEEP_HELD, request)) {
      return new DeletionDecision.Keep(
          "the mass deletion was answered with " + Annotations.KEEP_HELD);
    }
    TopicInUse found = request.checks().inUse();
    boolean forced =
        request.has(Annotations.FORCE_DELETE) && (found == null || !found.despiteForce());
    TopicInUse usage = forced ? null : found;
    if (usage != null && !usage.gracePeriod()) {
      return inUse(request, usage);
    }
    if (!request.counts()) {
      return new DeletionDecision.Delete(false);
    }
    if (!answered(Annotations.DELETE_HELD, request)) {
      if (hold != null) {
        return held(hold);
      }
      if (now.isBefore(burstEnd)) {
        return new DeletionDecision.Recheck(burstEnd);
      }
    }
    if (request.has(Annotations.PURGE) || rules.gracePeriod().isZero()) {
      return new DeletionDecision.Delete(true);
    }
    return rules.topicsCanBeClosed()
        ? new DeletionDecision.Close(now.plus(rules.gracePeriod()))
        : graceWhileOpen(request, usage);
  }

  private DeletionDecision restoring(DeletionRequest request, Restoring restore) {
    String message =
        "KafkaRestore %s/%s writes to the topic. The deletion goes on once that has completed, or is deleted. %s"
            .formatted(restore.namespace(), restore.name(), CALL_OFF);
    return waitOrKeep(request, new DeletionDecision.Wait(Reason.RESTORING, message, null), now);
  }

  private DeletionDecision inUse(DeletionRequest request, TopicInUse usage) {
    DeletionDecision.Wait wait =
        new DeletionDecision.Wait(
            Reason.IN_USE,
            usage.despiteForce()
                ? usage.evidence() + " " + CALL_OFF
                : "%s The deletion goes on once the topic has been idle for %s. To delete it anyway, set the annotation %s=true. %s"
                    .formatted(
                        usage.evidence(),
                        Durations.format(rules.inUseWindow()),
                        Annotations.FORCE_DELETE,
                        CALL_OFF),
            usage.until());
    return waitOrKeep(request, wait, now);
  }

  /** For a wait that may end by itself, which an ephemeral namespace gives some time. */
  public static DeletionDecision waitOrKeep(
      DeletionRequest request, DeletionDecision.Wait wait, Instant now) {
    boolean patient = now.isBefore(request.checks().arrivedAt().plus(EPHEMERAL_TIMEOUT));
    return patient ? wait : unlessEphemeral(request.checks().cause(), wait);
  }

  /** If a use has started the period again, {@code restarted} is that use. */
  private DeletionDecision graceWhileOpen(DeletionRequest request, @Nullable TopicInUse restarted) {
    Instant end =
        restarted != null && restarted.until() != null
            ? restarted.until()
            : request.requestedAt().plus(rules.gracePeriod());
    return now.isBefore(end)
        ? new DeletionDecision.Wait(
            Reason.GRACE_PERIOD,
            "%sThe topic holds records and is kept until %s. To delete it now, set the annotation %s=true. %s"
                .formatted(
                    restarted == null ? "" : restarted.evidence() + " ",
                    end,
                    Annotations.PURGE,
                    CALL_OFF),
            end)
        : new DeletionDecision.Delete(true);
  }

  private DeletionDecision held(Hold hold) {
    String annotate =
        "kubectl -n %s annotate --overwrite kafkacluster %s "
            .formatted(cluster.getMetadata().getNamespace(), cluster.getMetadata().getName());
    return new DeletionDecision.Wait(
        Reason.MASS_DELETION_HELD,
        ("Of the topics that hold records, more than %d, or more than half, were deleted within %s (spec.topics.massDeletion),"
                + " so all are held; the cluster's status.hold lists them. To delete them: %s%s=%s."
                + " To keep them all: %s%s=%s")
            .formatted(
                rules.massLimit(),
                Durations.format(rules.massWindow()),
                annotate,
                Annotations.DELETE_HELD,
                hold.id(),
                annotate,
                Annotations.KEEP_HELD,
                hold.id()),
        null);
  }

  private Hold hold(List<DeletionRequest> held) {
    return new Hold(
        MassDeletionHoldId.of(
            cluster.getMetadata().getUid(), latest(held, DeletionRequest::requestedAt)),
        held.stream().map(DeletionRequest::topicName).sorted().limit(MAX_HELD_NAMES).toList());
  }

  private boolean answered(String annotation, DeletionRequest request) {
    return MassDeletionHoldId.covers(
        cluster.getMetadata().getUid(), Annotations.get(cluster, annotation), request);
  }

  private long recentDeletions(MarkerSet markers, List<DeletionRequest> requests) {
    // A deletion that was cut short after its tombstone must not count twice.
    Set<String> waiting =
        requests.stream().map(DeletionRequest::topicName).collect(Collectors.toSet());
    Instant windowStart = now.minus(rules.massWindow());
    return Stream.concat(
            markers.all(Closed.class).stream()
                .filter(closed -> !closed.forBackup())
                .map(Closed::closedAt),
            markers.all(Tombstone.class).stream()
                .filter(tombstone -> tombstone.counted() && !waiting.contains(tombstone.topic()))
                .map(Tombstone::deletedAt))
        .filter(windowStart::isBefore)
        .count();
  }

  private static Instant latest(
      List<DeletionRequest> requests, Function<DeletionRequest, Instant> time) {
    return requests.stream().map(time).max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
  }

  private static Optional<DeletionDecision.Wait> waitFor(Reason reason, String message) {
    return Optional.of(new DeletionDecision.Wait(reason, message, null));
  }
}

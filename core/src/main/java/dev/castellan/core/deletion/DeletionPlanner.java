package dev.castellan.core.deletion;

import dev.castellan.core.marker.Marker.Closed;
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
  public static final Duration LINGER = Duration.ofSeconds(4);

  /** Time for the pods of an ephemeral namespace to end, and for their groups to notice. */
  public static final Duration EPHEMERAL_PATIENCE = Duration.ofMinutes(3);

  private static final int MAX_HELD_NAMES = 500;
  private static final String CALL_OFF = "To keep the topic, set spec.deletionPolicy: Retain.";

  /**
   * @param steps by the resource's uid
   */
  public record Plan(Map<String, Step> steps, @Nullable Hold hold, int held) {}

  private final KafkaCluster cluster;
  private final DeletionRules rules;
  private final Instant now;

  public DeletionPlanner(KafkaCluster cluster, Instant now) {
    this.cluster = cluster;
    this.rules = DeletionRules.of(cluster.spec());
    this.now = now;
  }

  /** The checks that need no word from Kafka. Empty when the wish passes them. */
  public Optional<Step> screen(Wish wish, Ground ground) {
    if (ground != Ground.FIRM && ground != Ground.EPHEMERAL_NAMESPACE_GOING) {
      return Optional.of(new Step.Keep(ground.cause()));
    }
    if (wish.policy() == DeletionPolicy.RETAIN) {
      return Optional.of(new Step.Keep("its deletionPolicy is Retain"));
    }
    return obstacle(wish).map(wait -> unlessEphemeral(ground, wait));
  }

  /** A namespace must not hang on a deletion that only a person can get going. */
  public static Step unlessEphemeral(Ground ground, Step.Wait wait) {
    return ground == Ground.FIRM
        ? wait
        : new Step.Keep(ground.cause() + ", and the deletion was held: " + wait.reason().text());
  }

  public static Step.Wait deletionDisabled() {
    return new Step.Wait(
        Reason.DELETION_DISABLED,
        "The cluster has delete.topic.enable=false. Set it to true in the cluster's configuration"
            + " (spec.config of the KafkaCluster), and the deletion goes on by itself. "
            + CALL_OFF,
        null);
  }

  /**
   * Decides for all of a cluster's screened wishes at once, since they count together.
   *
   * @param atLeastStay whether at least so many other managed topics hold records. It is asked only
   *     when that decides, since it takes calls to Kafka.
   */
  public Plan plan(List<Candidate> candidates, MarkerSet markers, LongPredicate atLeastStay) {
    List<Candidate> counting =
        candidates.stream()
            .filter(one -> one.counts() && !answered(Annotations.KEEP_HELD, one))
            .toList();
    List<Candidate> open =
        counting.stream().filter(one -> !answered(Annotations.DELETE_HELD, one)).toList();
    long count =
        counting.stream().filter(one -> !isLongInGrace(one)).count()
            + recentDeletions(markers, candidates);
    Instant settled = latest(open, Candidate::arrivedAt).plus(LINGER);
    boolean holding =
        open.stream().anyMatch(Candidate::wasHeld)
            || (!open.isEmpty()
                && !now.isBefore(settled)
                && (count > rules.massLimit()
                    || (count >= rules.fewestAsMajority() && !atLeastStay.test(count))));
    Hold hold = holding ? hold(open) : null;

    Map<String, Step> steps = new HashMap<>();
    for (Candidate candidate : candidates) {
      steps.put(candidate.wish().uid(), step(candidate, hold, settled));
    }
    return new Plan(steps, hold, holding ? open.size() : 0);
  }

  /**
   * Without the guard a resource waits out its grace period, and counts only as a closed topic
   * would.
   */
  private boolean isLongInGrace(Candidate one) {
    Busy busy = one.busy();
    return !rules.guarded()
        && !rules.gracePeriod().isZero()
        && !one.wish().purge()
        && (busy == null || busy.gracePeriod())
        && one.wish().requestedAt().plus(rules.massWindow()).isBefore(now)
        && one.arrivedAt().plus(rules.massWindow()).isBefore(now);
  }

  private Optional<Step.Wait> obstacle(Wish wish) {
    if (wish.policy() == DeletionPolicy.PROTECT) {
      return waitFor(
          Reason.PROTECTED,
          "spec.deletionPolicy is Protect. Set it to Delete to delete the topic, or to Retain to"
              + " keep the topic and release this resource.");
    }
    if (wish.paused() || Annotations.isTrue(cluster, Annotations.PAUSED)) {
      return waitFor(
          Reason.PAUSED,
          "The topic would be deleted. Remove the annotation %s from %s to go on. %s"
              .formatted(
                  Annotations.PAUSED, wish.paused() ? "this resource" : "its cluster", CALL_OFF));
    }
    if (!rules.problems().isEmpty()) {
      return waitFor(
          Reason.INVALID_SPEC,
          "No topic is deleted until the KafkaCluster is corrected. "
              + String.join(" ", rules.problems()));
    }
    return Optional.empty();
  }

  private Step step(Candidate candidate, @Nullable Hold hold, Instant settled) {
    Wish wish = candidate.wish();
    if (candidate.counts() && answered(Annotations.KEEP_HELD, candidate)) {
      return new Step.Keep("the mass deletion was answered with " + Annotations.KEEP_HELD);
    }
    Busy busy = wish.force() ? null : candidate.busy();
    if (busy != null && !busy.gracePeriod()) {
      return inUse(candidate, busy);
    }
    if (!candidate.counts()) {
      return new Step.Delete(false);
    }
    if (!answered(Annotations.DELETE_HELD, candidate)) {
      if (hold != null) {
        return held(hold);
      }
      if (now.isBefore(settled)) {
        return new Step.Linger(settled);
      }
    }
    if (wish.purge() || rules.gracePeriod().isZero()) {
      return new Step.Delete(true);
    }
    return rules.guarded()
        ? new Step.Close(now.plus(rules.gracePeriod()))
        : unguardedGrace(wish, busy);
  }

  private Step inUse(Candidate candidate, Busy busy) {
    Step.Wait wait =
        new Step.Wait(
            Reason.IN_USE,
            "%s The deletion goes on once the topic has been idle for %s. To delete it anyway, set the annotation %s=true. %s"
                .formatted(
                    busy.evidence(),
                    Durations.format(rules.inUseWindow()),
                    Annotations.FORCE_DELETE,
                    CALL_OFF),
            busy.until());
    boolean patient = now.isBefore(candidate.arrivedAt().plus(EPHEMERAL_PATIENCE));
    return patient ? wait : unlessEphemeral(candidate.ground(), wait);
  }

  /**
   * @param restarted the use that started the period again, if one did
   */
  private Step unguardedGrace(Wish wish, @Nullable Busy restarted) {
    Instant end =
        restarted != null && restarted.until() != null
            ? restarted.until()
            : wish.requestedAt().plus(rules.gracePeriod());
    return now.isBefore(end)
        ? new Step.Wait(
            Reason.GRACE_PERIOD,
            "%sThe topic holds records and is kept until %s. To delete it now, set the annotation %s=true. %s"
                .formatted(
                    restarted == null ? "" : restarted.evidence() + " ",
                    end,
                    Annotations.PURGE,
                    CALL_OFF),
            end)
        : new Step.Delete(true);
  }

  private Step held(Hold hold) {
    String annotate =
        "kubectl -n %s annotate --overwrite kafkacluster %s "
            .formatted(cluster.getMetadata().getNamespace(), cluster.getMetadata().getName());
    return new Step.Wait(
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

  private Hold hold(List<Candidate> held) {
    return new Hold(
        HoldId.of(cluster.getMetadata().getUid(), latest(held, one -> one.wish().requestedAt())),
        held.stream().map(Candidate::topic).sorted().limit(MAX_HELD_NAMES).toList());
  }

  private boolean answered(String annotation, Candidate candidate) {
    return HoldId.covers(
        cluster.getMetadata().getUid(), Annotations.get(cluster, annotation), candidate.wish());
  }

  private long recentDeletions(MarkerSet markers, List<Candidate> candidates) {
    // A deletion that was cut short after its tombstone must not count twice.
    Set<String> waiting = candidates.stream().map(Candidate::topic).collect(Collectors.toSet());
    Instant windowStart = now.minus(rules.massWindow());
    return Stream.concat(
            markers.all(Closed.class).stream().map(Closed::closedAt),
            markers.all(Tombstone.class).stream()
                .filter(tombstone -> tombstone.counted() && !waiting.contains(tombstone.topic()))
                .map(Tombstone::deletedAt))
        .filter(windowStart::isBefore)
        .count();
  }

  private static Instant latest(List<Candidate> candidates, Function<Candidate, Instant> time) {
    return candidates.stream().map(time).max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
  }

  private static Optional<Step.Wait> waitFor(Reason reason, String message) {
    return Optional.of(new Step.Wait(reason, message, null));
  }
}

package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.MassDeletionHoldId;
import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Takes each KafkaTopic that is being deleted to its next state: check Kubernetes, check Kafka,
 * plan, apply. {@link DeletionCleaner} goes on once the resource is gone.
 */
public final class DeletionReconciler {
  private static final int TOPICS_COUNTED_AT_ONCE = 200;

  /** The controller asks once per waiting resource; this long, they share one answer. */
  static final Duration SHARED = Duration.ofSeconds(1);

  /** What waits for a person, or for a day, changes with the resources, and seldom with Kafka. */
  private static final Duration SHARED_WHILE_STALLED = Duration.ofSeconds(10);

  private record Outnumbered(Set<String> topics, long count) {}

  /** All that the decisions depend on in Kubernetes, apart from what is read afresh. */
  private record Inputs(
      KafkaClusterSpec spec,
      Map<String, String> annotations,
      boolean clusterDeleted,
      List<RequestInputs> requests) {}

  private record RequestInputs(
      String uid,
      DeletionPolicy policy,
      Map<String, String> annotations,
      boolean hasTopic,
      boolean renamed) {}

  private final Clock clock;
  private final EventRecorder events;
  private final KubernetesClient client;
  private final DeletionContext context;
  private final TopicUsageReader usage;
  private final TombstoneReconciler tombstones;
  private final Supplier<DeletionCauseReader> causeReaders;
  private final Supplier<DeletionExecutor> executors;
  private final Map<DeletionRequest, Instant> arrivals = new HashMap<>();
  private @Nullable Hold hold;
  private int held;

  /** Whether a held deletion waits for something else first, such as the end of a pause. */
  private boolean holdIsSuspended;

  /** The last deletions that were found to be no majority, which can wait for a day. */
  private Outnumbered outnumbered = new Outnumbered(Set.of(), 0);

  private Set<DeletionRequest> closesInDoubt = Set.of();
  private Map<DeletionRequest, DeletionDecision> decisions = Map.of();
  private @Nullable Inputs decidedFor;
  private Instant decisionsExpire = Instant.MIN;
  private @Nullable DeletionCauseReader outageCauses;
  private Instant outageCausesExpire = Instant.MIN;

  /** The hold in the cluster's status carries over, so that a restart does not end it. */
  DeletionReconciler(
      Clock clock,
      EventRecorder events,
      KubernetesClient client,
      DeletionContext context,
      TopicUsageReader usage,
      TombstoneReconciler tombstones,
      Supplier<DeletionCauseReader> causeReaders,
      Supplier<DeletionExecutor> executors) {
    this.clock = clock;
    this.events = events;
    this.client = client;
    this.context = context;
    this.usage = usage;
    this.tombstones = tombstones;
    this.causeReaders = causeReaders;
    this.executors = executors;
    hold = context.cluster().status().hold();
  }

  /** Returns Release, Wait or Recheck for each request. They count together, so pass them all. */
  public Map<DeletionRequest, DeletionDecision> reconcile(List<DeletionRequest> all) {
    tombstones.loadFromStatusOnce(context);
    Inputs inputs = inputs(all, context.cluster());
    if (!inputs.equals(decidedFor) || !clock.instant().isBefore(decisionsExpire)) {
      decisions = decideAndApply(all);
      decidedFor = inputs;
      decisionsExpire = expiry();
    }
    return decisions;
  }

  /** The decision while nothing can be found out about a topic that the resource may have. */
  public DeletionDecision withoutKafka(DeletionRequest request, String failure) {
    Instant now = clock.instant();
    DeletionCause cause;
    try {
      if (outageCauses == null || now.isAfter(outageCausesExpire)) {
        outageCauses = causeReaders.get();
        outageCausesExpire = now.plus(SHARED);
      }
      cause = outageCauses.causeOf(request.resource());
    } catch (KubernetesClientException unanswered) {
      return DeletionExecutor.unavailable(failure);
    }
    if (new DeletionPlanner(context.cluster(), now).screen(request, cause).orElse(null)
        instanceof DeletionDecision.Keep keep) {
      return cause == DeletionCause.RESOURCE_DELETED && closesInDoubt.contains(request)
          ? new DeletionDecision.Wait(
              Reason.CLUSTER_UNAVAILABLE,
              failure
                  + " The topic may already be closed, so Retain takes effect once Kafka answers.",
              null)
          : executors.get().retained(request.resource(), keep.cause());
    }
    return executors.get().failed(request, cause, failure);
  }

  /** Ends the hold once no resource is being deleted, as when finalizers were removed by hand. */
  void forgetIfIdle() {
    if ((hold != null || !decisions.isEmpty()) && !context.hasPendingDeletions()) {
      decisions = Map.of();
      decidedFor = null;
      endHold();
    }
  }

  @Nullable Hold hold() {
    return hold;
  }

  int held() {
    return held;
  }

  Collection<DeletionDecision> decisions() {
    return decisions.values();
  }

  private void endHold() {
    hold = null;
    held = 0;
  }

  /** A pause replaces the reason in a resource's status, so only the hold remembers it is held. */
  private void endHoldUnlessSuspended() {
    if (!holdIsSuspended) {
      endHold();
    }
  }

  private Map<DeletionRequest, DeletionDecision> decideAndApply(List<DeletionRequest> all) {
    // Taken first: time spent on reading must not count as time in which nothing else arrived.
    Instant now = clock.instant();
    arrivals.keySet().retainAll(new HashSet<>(all));
    DeletionExecutor executor = executors.get();
    try {
      List<DeletionRequest> screened = screen(all, executor, now);
      if (screened.isEmpty()) {
        endHoldUnlessSuspended();
      } else {
        TopicUsageReader.Found found =
            usage.read(screened, context, DeletionRules.of(context.cluster().spec()), now);
        DeletionPlanner.Plan plan =
            new DeletionPlanner(context.cluster(), now)
                .plan(
                    found.requests(),
                    context.markers().current(),
                    count -> atLeastStay(count, screened));
        announce(plan, context.cluster());
        for (DeletionRequest one : screened) {
          executor.apply(one, Objects.requireNonNull(plan.decisions().get(one.uid())));
        }
        executor.destroy(found.groups());
      }
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      all.forEach(request -> executor.failedUnlessDecided(request, KafkaResult.explain(failure)));
    }
    closesInDoubt = executor.closesInDoubt();
    return executor.finish();
  }

  /** Decides what needs no word from Kafka, and returns the other requests. */
  private List<DeletionRequest> screen(
      List<DeletionRequest> all, DeletionExecutor executor, Instant now) {
    DeletionPlanner planner = new DeletionPlanner(context.cluster(), now);
    List<DeletionRequest> screened = new ArrayList<>();
    DeletionCauseReader causes = null;
    holdIsSuspended = false;
    for (DeletionRequest request : all) {
      TopicState topic = request.topic();
      if (topic == null) {
        executor.apply(request, new DeletedTopicRequests(clock, events).carryOut(request, context));
        continue;
      }
      if (staysClosed(request)) {
        executor.apply(request, new DeletionDecision.Release());
        continue;
      }
      KafkaTopic successor = request.successor();
      if (successor != null) {
        handOver(request, topic, successor, executor, now);
        continue;
      }
      causes = causes == null ? causeReaders.get() : causes;

      DeletionCause cause = causes.causeOf(request.resource());
      Optional<DeletionDecision> early = planner.screen(request, cause);
      Instant arrivedAt = early.isEmpty() ? arrivals.computeIfAbsent(request, first -> now) : now;
      DeletionRequest one = request.with(Checks.of(cause, arrivedAt, wasHeld(request)));
      executor.rememberCause(one);
      holdIsSuspended |=
          one.checks().wasHeld()
              && one.policy() == DeletionPolicy.DELETE
              && early.orElse(null) instanceof DeletionDecision.Wait;
      early.ifPresentOrElse(decision -> executor.apply(one, decision), () -> screened.add(one));
    }
    return screened;
  }

  /** If both resources are being deleted, the second must not get the topic for its own policy. */
  private void handOver(
      DeletionRequest request,
      TopicState topic,
      KafkaTopic successor,
      DeletionExecutor executor,
      Instant now) {
    Instant settled =
        arrivals.computeIfAbsent(request, first -> now).plus(DeletionPlanner.BURST_WINDOW);
    KafkaTopic fresh = now.isBefore(settled) ? null : client.resource(successor).get();
    if (fresh != null && ResourceRename.isRenamedTo(request.resource(), fresh)) {
      executor.handOver(request, topic, fresh);
    } else {
      executor.apply(
          request,
          new DeletionDecision.Recheck(now.isBefore(settled) ? settled : now.plusSeconds(1)));
    }
  }

  /** Whether so many managed topics hold records, besides those that are being deleted. */
  private boolean atLeastStay(long count, List<DeletionRequest> requests) {
    Set<String> names = requests.stream().map(one -> one.topicName()).collect(Collectors.toSet());
    if (names.equals(outnumbered.topics()) && count <= outnumbered.count()) {
      return true;
    }
    List<TopicState> others =
        context.managedTopics().stream().filter(topic -> !names.contains(topic.name())).toList();
    long found = 0;
    for (List<TopicState> batch : RequestBatches.of(others, TOPICS_COUNTED_AT_ONCE)) {
      found +=
          TopicUsageReader.countRecords(context.admin(), batch).values().stream()
              .filter(contents -> contents.known() && contents.held() > 0)
              .count();
      if (found >= count) {
        outnumbered = new Outnumbered(names, count);
        return true;
      }
    }
    return false;
  }

  /** A resource can outlast the closing of its topic, and call the deletion off meanwhile. */
  private boolean staysClosed(DeletionRequest request) {
    KafkaTopic resource = request.resource();
    Closed closed = context.markers().current().closed(resource.topicName());
    if (closed == null) {
      return false;
    }
    if (request.policy() == DeletionPolicy.DELETE
        || !closed.namespace().equals(resource.getMetadata().getNamespace())) {
      return true;
    }
    MarkerCache.require(context.markers().remove(List.of(closed)));
    return false;
  }

  private boolean wasHeld(DeletionRequest request) {
    return (hold != null
            && MassDeletionHoldId.covers(
                context.cluster().getMetadata().getUid(), hold.id(), request))
        || Condition.find(request.resource().status().conditions(), Condition.READY)
            .filter(ready -> Reason.MASS_DELETION_HELD.text().equals(ready.reason()))
            .isPresent();
  }

  private void announce(DeletionPlanner.Plan plan, KafkaCluster cluster) {
    Hold next = plan.hold();
    if (next != null && (hold == null || !hold.id().equals(next.id()))) {
      events.warning(
          cluster,
          Reason.MASS_DELETION_HELD.text(),
          "The deletion of %d topics that hold records waits for a person, as hold %s."
              .formatted(plan.held(), next.id()));
    }
    if (next == null) {
      endHoldUnlessSuspended();
    } else {
      hold = next;
      held = plan.held();
    }
  }

  private static Inputs inputs(List<DeletionRequest> all, KafkaCluster cluster) {
    List<RequestInputs> requests = new ArrayList<>();
    for (DeletionRequest one : all) {
      Map<String, String> annotations = one.resource().getMetadata().getAnnotations();
      requests.add(
          new RequestInputs(
              one.uid(), one.policy(), annotations, one.topic() != null, one.successor() != null));
    }
    return new Inputs(
        cluster.spec(),
        cluster.getMetadata().getAnnotations(),
        cluster.isMarkedForDeletion(),
        requests);
  }

  private Instant expiry() {
    Instant now = clock.instant();
    Instant expires = now.plus(SHARED_WHILE_STALLED);
    for (DeletionDecision decision : decisions.values()) {
      Instant own = now;
      if (decision instanceof DeletionDecision.Recheck recheck) {
        own = recheck.at();
      } else if (decision instanceof DeletionDecision.Wait wait) {
        boolean reconciling = wait.reason().kind() == Reason.Kind.RECONCILING;
        own =
            wait.reason() == Reason.GRACE_PERIOD && wait.notBefore() != null
                ? wait.notBefore()
                : now.plus(reconciling ? SHARED : SHARED_WHILE_STALLED);
      }
      expires = own.isBefore(expires) ? own : expires;
    }
    return expires;
  }
}

package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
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
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Takes each KafkaTopic that is being deleted to its next state: check Kubernetes, check Kafka,
 * plan, apply. {@link DeletionCleaner} goes on once the resource is gone.
 */
public final class DeletionReconciler {

  /** The controller asks once per waiting resource; this long, they share one answer. */
  static final Duration SHARED = Duration.ofSeconds(1);

  /** What waits for a person, or for a day, changes with the resources, and seldom with Kafka. */
  private static final Duration SHARED_WHILE_STALLED = Duration.ofSeconds(10);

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
  private final KubernetesClient client;
  private final DeletionContext context;
  private final TopicUsageReader usage;
  private final MassDeletionHold hold;
  private final DeletedTopicRequests requestsWithoutTopic;
  private final TombstoneReconciler tombstones;
  private final Supplier<DeletionCauseReader> causeReaders;
  private final Supplier<DeletionExecutor> executors;
  private final Map<DeletionRequest, Instant> arrivals = new HashMap<>();

  /** Whether a held deletion waits for something else first, such as the end of a pause. */
  private boolean holdIsSuspended;

  private Set<DeletionRequest> closesInDoubt = Set.of();
  private Map<DeletionRequest, DeletionDecision> decisions = Map.of();
  private @Nullable Inputs decidedFor;
  private Instant decisionsExpire = Instant.MIN;
  private @Nullable DeletionCauseReader outageCauses;
  private Instant outageCausesExpire = Instant.MIN;

  DeletionReconciler(
      Clock clock,
      KubernetesClient client,
      DeletionContext context,
      TopicUsageReader usage,
      MassDeletionHold hold,
      DeletedTopicRequests requestsWithoutTopic,
      TombstoneReconciler tombstones,
      Supplier<DeletionCauseReader> causeReaders,
      Supplier<DeletionExecutor> executors) {
    this.clock = clock;

    this.client = client;
    this.context = context;
    this.usage = usage;
    this.tombstones = tombstones;
    this.causeReaders = causeReaders;
    this.executors = executors;
    this.hold = hold;
    this.requestsWithoutTopic = requestsWithoutTopic;
  }

  /** Returns Release, Wait or Recheck for each request. They count together, so pass them all. */
  public Map<DeletionRequest, DeletionDecision> reconcile(List<DeletionRequest> all) {
    tombstones.loadFromStatusOnce();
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
    if (new DeletionPlanner(context.cluster(), now).precheck(request, cause).orElse(null)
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

  /** Ends the hold once all that it holds is gone, as when finalizers were removed by hand. */
  void forgetRemoved() {
    if (hold.status() == null && decisions.isEmpty()) {
      return;
    }
    List<DeletionRequest> pending = context.pendingDeletions();
    if (pending.stream().noneMatch(hold::covers)) {
      hold.end();
    }
    if (pending.isEmpty()) {
      decisions = Map.of();
      decidedFor = null;
    }
  }

  Collection<DeletionDecision> decisions() {
    return decisions.values();
  }

  /** A pause replaces the reason in a resource's status, so only the hold remembers it is held. */
  private void endHoldUnlessSuspended() {
    if (!holdIsSuspended) {
      hold.end();
    }
  }

  private Map<DeletionRequest, DeletionDecision> decideAndApply(List<DeletionRequest> all) {
    // Taken first: time spent on reading must not count as time in which nothing else arrived.
    Instant now = clock.instant();
    arrivals.keySet().retainAll(new HashSet<>(all));
    DeletionExecutor executor = executors.get();
    try {
      List<DeletionRequest> passed = precheck(all, executor, now);
      if (passed.isEmpty()) {
        endHoldUnlessSuspended();
      } else {
        TopicUsageReader.Found found = usage.read(passed, now);
        DeletionPlanner.Plan plan =
            new DeletionPlanner(context.cluster(), now)
                .plan(
                    found.requests(),
                    context.markers().current(),
                    count -> hold.atLeastStay(count, passed));
        if (plan.hold() == null) {
          endHoldUnlessSuspended();
        } else {
          hold.set(plan.hold(), plan.held());
        }
        for (DeletionRequest one : passed) {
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
  private List<DeletionRequest> precheck(
      List<DeletionRequest> all, DeletionExecutor executor, Instant now) {
    DeletionPlanner planner = new DeletionPlanner(context.cluster(), now);
    List<DeletionRequest> passed = new ArrayList<>();
    DeletionCauseReader causes = null;
    holdIsSuspended = false;
    for (DeletionRequest request : all) {
      TopicState topic = request.topic();
      if (topic == null) {
        executor.apply(request, requestsWithoutTopic.carryOut(request));
        continue;
      }
      Closed closed = stayingClosed(request);
      if (closed != null && !closed.forBackup()) {
        executor.apply(request, new DeletionDecision.Release());
        continue;
      }
      if (closed != null) {
        causes = causes == null ? causeReaders.get() : causes;
        executor.apply(
            request, executor.afterClosing(request, closed, causes.causeOf(request.resource())));
        continue;
      }
      KafkaTopic successor = request.successor();
      if (successor != null) {
        handOver(request, topic, successor, executor, now);
        continue;
      }
      causes = causes == null ? causeReaders.get() : causes;

      DeletionCause cause = causes.causeOf(request.resource());
      Optional<DeletionDecision> early = planner.precheck(request, cause);
      Instant arrivedAt = early.isEmpty() ? arrivals.computeIfAbsent(request, first -> now) : now;
      DeletionRequest one = request.with(Checks.of(cause, arrivedAt, hold.covers(request)));
      executor.rememberCause(one);
      holdIsSuspended |=
          one.checks().wasHeld()
              && one.policy() == DeletionPolicy.DELETE
              && early.orElse(null) instanceof DeletionDecision.Wait;
      early.ifPresentOrElse(decision -> executor.apply(one, decision), () -> passed.add(one));
    }
    return passed;
  }

  /** If both resources are being deleted, the second must not get the topic for its own policy. */
  private void handOver(
      DeletionRequest request,
      TopicState topic,
      KafkaTopic successor,
      DeletionExecutor executor,
      Instant now) {
    Instant burstEnd =
        arrivals.computeIfAbsent(request, first -> now).plus(DeletionPlanner.BURST_WINDOW);
    KafkaTopic fresh = now.isBefore(burstEnd) ? null : client.resource(successor).get();
    if (fresh != null && ResourceRename.isRenamedTo(request.resource(), fresh)) {
      executor.handOver(request, topic, fresh);
    } else {
      executor.apply(
          request,
          new DeletionDecision.Recheck(now.isBefore(burstEnd) ? burstEnd : now.plusSeconds(1)));
    }
  }

  /** A resource can outlast the closing of its topic, and call the deletion off meanwhile. */
  private @Nullable Closed stayingClosed(DeletionRequest request) {
    KafkaTopic resource = request.resource();
    Closed closed = context.markers().current().closed(resource.topicName());
    if (closed == null
        || request.policy() == DeletionPolicy.DELETE
        || !closed.namespace().equals(resource.getMetadata().getNamespace())) {
      return closed;
    }
    MarkerCache.require(context.markers().remove(List.of(closed)));
    return null;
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
      Instant own;
      if (decision instanceof DeletionDecision.Recheck recheck) {
        own = recheck.at();
      } else if (decision instanceof DeletionDecision.Wait wait) {
        boolean reconciling = wait.reason().kind() == Reason.Kind.RECONCILING;
        own =
            wait.reason() == Reason.GRACE_PERIOD && wait.notBefore() != null
                ? wait.notBefore()
                : now.plus(reconciling ? SHARED : SHARED_WHILE_STALLED);
      } else if (decision instanceof DeletionDecision.Release) {
        own = now;
      } else {
        throw new IllegalStateException("Unhandled decision: " + decision);
      }
      expires = own.isBefore(expires) ? own : expires;
    }
    return expires;
  }
}

package dev.castellan.operator.topic;

import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.LogContext;
import dev.castellan.operator.kube.Priority;
import dev.castellan.operator.kube.Threads;
import dev.castellan.operator.topic.deletion.Deletions;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The one thread that changes a cluster's topics. Others only leave it messages, so conflicts are
 * settled in turn and a dead cluster holds up no other.
 */
final class ClusterLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterLoop.class);
  private static final int BATCH = 500;
  private static final Duration MAX_IDLE = Duration.ofSeconds(1);

  /** A batch of this many topics is taken for part of a burst. */
  private static final int BURST = 4;

  /**
   * In a burst, each request costs Kafka a commit and a new image of its metadata, however little
   * it holds.
   */
  private static final Duration GATHER = Duration.ofMillis(100);

  private static final int BACKLOG_OF_WRITES = 100;

  private final Kube kube;
  private final KafkaCluster origin;
  private final Statuses statuses;
  private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
  private final ClusterState state;
  private final Agenda agenda;
  private final CreationGate gate;
  private final LeaderProbe probe;
  private final Moves moves;
  private final Departures departures;
  private final LoopMetrics metrics;
  private final Pass pass;
  private final Readings readings;
  private final Observer observer;
  private final Thread thread;
  private long arrivals;

  /** Every resource has been planned once, so what the loop asks of others is complete. */
  private boolean caughtUp;

  /** Owner markers are being given their ids, a few at each turn, until there is other work. */
  private boolean completing;

  /** A burst of new topics is under way. */
  private volatile boolean creating;

  private volatile boolean closed;

  ClusterLoop(
      Kube kube,
      KafkaConnections kafka,
      Reassignments reassignments,
      Statuses statuses,
      TopicOwners owners,
      Finalizer finalizer,
      TrafficMetrics traffic,
      KafkaCluster cluster) {
    this.kube = kube;
    this.statuses = statuses;
    origin = cluster;
    agenda = new Agenda(kube.clock());
    state = new ClusterState(kube, kafka, cluster, owners, agenda::routine);
    gate = new CreationGate(kube.clock());
    probe = new LeaderProbe(inbox::add, agenda);
    moves = new Moves(reassignments, state);
    metrics = new LoopMetrics(kube, traffic, state.key);
    departures =
        new Departures(state, statuses, finalizer, agenda, new Deletions(kube, kafka, cluster));
    pass =
        new Pass(
            kube,
            state,
            statuses,
            agenda,
            gate,
            new Reports(kube, state, statuses, agenda, gate, probe, moves, metrics),
            departures);
    readings = new Readings(kube, inbox::add, state, statuses, agenda);
    observer =
        new Observer(kube, kafka, cluster, state.changes(), readings, this::hasBacklog, metrics);
    thread =
        Threads.daemons("topics-" + state.key).newThread(() -> LogContext.run(cluster, this::run));
  }

  /** Call this once every resource has been offered. */
  void start() {
    thread.start();
    observer.start();
  }

  /** Whether this is still the Kafka that the loop's snapshot describes. */
  boolean serves(@Nullable KafkaCluster cluster) {
    return cluster != null
        && origin.getMetadata().getUid().equals(cluster.getMetadata().getUid())
        && Objects.equals(origin.spec().external(), cluster.spec().external());
  }

  void offer(KafkaTopic resource) {
    inbox.add(() -> enrol(resource));
  }

  void withdraw(KafkaTopic resource, Runnable afterwards) {
    inbox.add(() -> dismiss(resource));
    inbox.add(afterwards);
  }

  void offer(KafkaCluster cluster) {
    inbox.add(
        () -> {
          KafkaCluster before = state.cluster;
          state.cluster = cluster;
          if (isPaused(before) != isPaused(cluster)) {
            state.roster.all().forEach(member -> member.clusterPaused = isPaused(cluster));
            readings.wakeAll();
          }
          if (!Objects.equals(before.spec().tenants(), cluster.spec().tenants())) {
            state.tenancies.forget();
            readings.wakeAll();
          }
        });
  }

  private static boolean isPaused(KafkaCluster cluster) {
    return Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  private void enrol(KafkaTopic resource) {
    Member member = state.roster.get(Member.idOf(resource));
    KafkaTopicStatus status = statuses.latest(resource);
    boolean answered =
        Objects.equals(status.observedGeneration(), resource.getMetadata().getGeneration())
            && !resource.isMarkedForDeletion();
    if (member == null) {
      member = new Member(resource, read(resource), status, arrivals++);
      member.clusterPaused = isPaused(state.cluster);
      state.roster.add(member);
      if (answered) {
        agenda.routine(member.key);
        return;
      }
      gate.arrived(member);
    } else if (!member.update(resource, this::read)) {
      return;
    }
    member.askedAt = Objects.requireNonNullElse(member.askedAt, kube.clock().instant());
    agenda.asked(member.key);
  }

  private DesiredTopic read(KafkaTopic resource) {
    DesiredTopic desired = TopicValidation.check(resource, key -> origin.spec().external() != null);
    ClusterRef reference = resource.spec().cluster();
    if (reference == null
        || ClusterKey.of(reference, resource.getMetadata().getNamespace()).equals(state.key)) {
      return desired;
    }
    return desired.withProblem(
        "spec.cluster has changed, but the topic lives in %s and cannot move. Set it back, and create another KafkaTopic for the other cluster."
            .formatted(state.key));
  }

  private void dismiss(KafkaTopic resource) {
    Member member = state.roster.get(Member.idOf(resource));
    if (member != null) {
      state.roster.remove(member);
      gate.leave(member);
      moves.withdraw(member);
      departures.remove(member);
      agenda.asked(member.key);
    }
  }

  private void run() {
    while (!closed) {
      List<String> batch = List.of();
      try {
        receive();
        if (readings.any()) {
          gate.nextWave().forEach(member -> agenda.asked(member.key));
          creating = gate.isBusy();
          batch = agenda.take(BATCH);
          readings.passing(batch);
          work(batch);
          if (batch.size() >= BURST && batch.size() < BATCH && !gate.hasRoomForWaiting()) {
            Thread.sleep(GATHER.toMillis());
          }
        }
      } catch (InterruptedException stopped) {
        return;
      } catch (RuntimeException failure) {
        log(LOG, "Could not finish a pass over the topics", failure, closed);
        pass.failed(batch, Answer.explain(failure));
      }
      metrics.waiting(agenda.size() + gate.waiting());
    }
  }

  private boolean hasBacklog() {
    return creating || kube.writes().size() >= BACKLOG_OF_WRITES;
  }

  private void receive() throws InterruptedException {
    Duration idle =
        !readings.any()
            ? MAX_IDLE
            : gate.hasRoomForWaiting() || completing ? Duration.ZERO : agenda.idleFor(MAX_IDLE);
    for (Runnable message = inbox.poll(idle.toNanos(), TimeUnit.NANOSECONDS);
        message != null;
        message = inbox.poll()) {
      message.run();
    }
  }

  private void work(List<String> batch) {
    boolean wasCompleting = completing;
    completing = false;
    String outage = readings.outage();
    if (outage != null) {
      pass.withoutKafka(batch, readings.outageReason(), outage);
      departures.judge();
      return;
    }
    if (!batch.isEmpty()) {
      pass.run(batch);
      probe.send(state.admin());
      departures.judge();
    }
    caughtUp |= batch.size() < BATCH;
    if (caughtUp) {
      boolean fresh = readings.takeFresh();
      moves.place(fresh);
      if (fresh) {
        keepHouse();
      }
      if ((fresh || wasCompleting) && agenda.size() == 0 && gate.isEmpty()) {
        completing = state.ownership.complete(state.roster);
      }
    }
  }

  private void keepHouse() {
    // What walks all topics is left out at rest. It is still done with each whole reading.
    boolean stirred = readings.isStirred();
    Deletions.Summary summary = departures.deletions.sweep(state, stirred, moves::isUnderWay);
    KafkaClusterStatus before =
        Objects.requireNonNullElse(kube.status().latest(state.cluster), KafkaClusterStatus.EMPTY);
    KafkaClusterStatus.TopicCounts counts =
        stirred || before.topics() == null ? state.counts() : before.topics();
    KafkaClusterStatus after =
        before.withTopics(counts, summary.hold(), summary.tombstones(), summary.limitations());
    // A person acts on a hold, and the disruption budget on a lack of replicas.
    boolean urgent =
        !Objects.equals(before.hold(), after.hold())
            || before.lacksReplicas() != after.lacksReplicas();
    kube.status()
        .update(
            state.cluster,
            urgent ? Priority.URGENT : Priority.READINESS,
            KafkaClusterStatus.EMPTY,
            status -> status.withTopicsOf(after));
    readings.settle();
  }

  /**
   * That Kafka or the API server does not answer shows in status. Anything else is a fault of ours.
   */
  static void log(Logger log, String message, RuntimeException failure, boolean stopping) {
    boolean expected =
        stopping
            || failure instanceof KafkaException
            || failure instanceof ClusterUnavailableException
            || failure instanceof KubernetesClientException;
    log.atLevel(expected ? Level.DEBUG : Level.ERROR).setCause(failure).log(message);
  }

  /** Waits for the thread, so that the next loop of this cluster never works beside it. */
  @Override
  public void close() {
    closed = true;
    observer.close();
    thread.interrupt();
    try {
      thread.join(TimeUnit.SECONDS.toMillis(2));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    metrics.close();
    departures.deletions.close();
  }
}

package dev.castellan.operator.topic;

import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kube.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the observer's readings onto the loop's thread, wakes the topics that they touch, and knows
 * whether the cluster answers.
 */
final class Readings implements Observer.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Readings.class);

  /** A shorter failure is not worth rewriting every topic's status for. */
  private static final Duration OUTAGE_PATIENCE = Duration.ofSeconds(5);

  private final Kube kube;
  private final Executor loop;
  private final ClusterState state;
  private final Statuses statuses;
  private final Agenda agenda;

  /** The keys whose status may not be Ready. Only a pass, or a deletion after one, changes that. */
  private Set<String> doubtful = new HashSet<>();

  private boolean seen;
  private boolean fresh;
  private boolean stirred;
  private @Nullable Instant failingSince;
  private @Nullable String outage;
  private Reason outageReason = Reason.CLUSTER_UNAVAILABLE;

  Readings(Kube kube, Executor loop, ClusterState state, Statuses statuses, Agenda agenda) {
    this.kube = kube;
    this.loop = loop;
    this.state = state;
    this.statuses = statuses;
    this.agenda = agenda;
  }

  /** Whether there is anything to go by: a reading, or a lasting failure to get one. */
  boolean any() {
    return seen || outage != null;
  }

  /** Why the cluster does not answer, for status; null while it does. */
  @Nullable String outage() {
    return outage;
  }

  /** The reason that goes with {@link #outage}. */
  Reason outageReason() {
    return outageReason;
  }

  /** Whether a reading has come since the last call. */
  boolean takeFresh() {
    boolean was = fresh;
    fresh = false;
    return was;
  }

  /** Whether all topics have been read, or any worked on, since {@link #settle}. */
  boolean isStirred() {
    return stirred;
  }

  void settle() {
    stirred = false;
  }

  /** Takes note of the keys that a pass is about to work on. */
  void passing(List<String> keys) {
    doubtful.addAll(keys);
    stirred |= !keys.isEmpty();
  }

  @Override
  public Observer.Interest interest() {
    return onLoop(
        () ->
            new Observer.Interest(
                state.cluster,
                state.snapshot.topics().stream()
                    .collect(Collectors.toMap(TopicState::name, topic -> topic)),
                state.roster.all().stream()
                    .map(member -> member.topicName)
                    .filter(name -> state.snapshot.config(name) != null)
                    .collect(Collectors.toSet())));
  }

  @Override
  public void observed(
      List<Broker> brokers, @Nullable BrokerDefaults defaults, TopicReading topics) {
    take(
        brokers,
        () -> {
          stirred = true;
          state.defaults = Objects.requireNonNullElse(defaults, state.defaults);
          state.snapshot.merge(topics).forEach(this::wake);
          state.snapshot.prune();
        });
  }

  @Override
  public void observed(List<Broker> brokers) {
    take(brokers, () -> {});
  }

  private void take(List<Broker> brokers, Runnable rest) {
    state.markers().refreshIfStale();
    onLoop(
        () -> {
          if (outage != null) {
            LOG.info("Kafka answers again");
            wakeAll();
          }
          outage = null;
          failingSince = null;
          seen = true;
          fresh = true;
          if (!brokers.equals(state.brokers)) {
            state.roster.all().forEach(Member::forgetRefusal);
          }
          state.brokers = brokers;
          rest.run();
          wakeUnsettled();
          return true;
        });
  }

  @Override
  public void observed(TopicReading topics) {
    loop.execute(() -> state.snapshot.merge(topics).forEach(this::wake));
  }

  @Override
  public void failed(Instant since, String cause) {
    onLoop(
        () -> {
          failingSince = Objects.requireNonNullElse(failingSince, since);
          // The first cause stays, since Kafka words one failure in many ways and each would
          // rewrite every status.
          boolean sameKind =
              outage != null
                  && outageReason == Reason.CLUSTER_UNAVAILABLE
                  && (cause.startsWith("Timed out")
                      || cause.startsWith("Call(")
                      || outage.contains(cause));
          if (!sameKind && !kube.clock().instant().isBefore(failingSince.plus(OUTAGE_PATIENCE))) {
            outage =
                "KafkaCluster %s does not answer: %s This goes on by itself when it does; the cluster's status may say more."
                    .formatted(state.key, cause);
            outageReason = Reason.CLUSTER_UNAVAILABLE;
            LOG.warn("Kafka does not answer: {}", cause);
            wakeAll();
          }
          return true;
        });
  }

  @Override
  public void unsupported(String cause) {
    onLoop(
        () -> {
          failingSince = null;
          String message = "KafkaCluster %s is not supported. %s".formatted(state.key, cause);
          if (!message.equals(outage)) {
            outage = message;
            outageReason = Reason.NOT_SUPPORTED;
            wakeAll();
          }
          return true;
        });
  }

  @Override
  public void observed(GroupReading groups) {
    onLoop(
        () -> {
          GroupReading before = state.groups;
          // While a coordinator is away, its groups have not gone. Groups that the operator may not
          // see do not make a reading incomplete.
          if (groups.complete()) {
            state.groups = groups;
            if (before == null) {
              state.roster.all().stream()
                  .filter(member -> statuses.latest(member.resource()).consumerGroups() != null)
                  .forEach(member -> agenda.routine(member.key));
            }
            Stream.concat(
                    groups.byTopic().keySet().stream(),
                    before == null ? Stream.empty() : before.byTopic().keySet().stream())
                .filter(topic -> before == null || !before.of(topic).equals(groups.of(topic)))
                .forEach(this::wake);
          }
          return true;
        });
  }

  void wakeAll() {
    state.roster.all().forEach(member -> agenda.routine(member.key));
  }

  private void wake(String topic) {
    String key = TopicNames.collisionKey(topic);
    if (!state.roster.withKey(key).isEmpty()) {
      agenda.routine(key);
    }
  }

  /**
   * What keeps a topic from Ready may lie anywhere: in brokers, markers, or other topics of its
   * tenant.
   */
  private void wakeUnsettled() {
    Set<String> changed = state.tenancies.refresh(state.cluster, state.roster.namespaces());
    if (!changed.isEmpty()) {
      state.roster.all().stream()
          .filter(member -> changed.contains(member.namespace()))
          .forEach(member -> agenda.routine(member.key));
    }
    Set<String> unsettled = new HashSet<>();
    for (Member member : state.roster.withKeys(List.copyOf(doubtful))) {
      boolean unready =
          Condition.find(statuses.latest(member.resource()).conditions(), Condition.READY)
              .filter(ready -> !ready.holds())
              .isPresent();
      if (unready) {
        agenda.routine(member.key);
      }
      if (unready || member.leaving()) {
        unsettled.add(member.key);
      }
    }
    doubtful = unsettled;
  }

  private <T> T onLoop(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, loop).get();
    } catch (ExecutionException failed) {
      throw new IllegalStateException(failed.getCause());
    } catch (InterruptedException stopped) {
      throw new InterruptException(stopped);
    }
  }
}

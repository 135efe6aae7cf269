package dev.castellan.operator.topic.observe;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.NoTopicIdsException;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TopicSizeReader;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kafka.lag.RetentionCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.topic.observe.PollSchedule.Due;
import dev.castellan.operator.topic.state.TopicControllerState;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one cluster in the background and hands each reading to its controller, so that a bulk read
 * never holds up a change.
 */
public final class MetadataPoller implements AutoCloseable {
  private static final long MAX_INTERVAL_MS = 5_000;

  /** A reading of the groups costs in proportion to their number. */
  private static final long INTERVAL_PER_GROUP_MS = 15;

  private static final long MAX_INTERVAL_OF_MANY_GROUPS_MS = 60_000;

  /** Only an upgrade of the service, or another address, gives it topic ids. */
  private static final long UNSUPPORTED_INTERVAL_MS = 15_000;

  /**
   * What the controller wants read.
   *
   * @param known the topics in the snapshot
   * @param settings those of the topics whose settings it follows
   */
  record Scope(
      KafkaCluster cluster, Map<String, TopicState> known, Map<String, TopicConfig> settings) {
    Set<String> managed() {
      return settings.keySet();
    }
  }

  /** Takes the figures for the metrics. The sizes are those of the managed topics. */
  public interface Traffic {
    void show(Set<String> managed, Map<String, Long> sizes, LagReading lag);
  }

  private final Clock clock;
  private final KafkaConnections kafka;
  private final LagReaderFactory lags;
  private final ClusterKey key;
  private final RetentionCache retentions;
  private final ChangeSource changes;
  private final MetadataUpdateHandler updates;
  private final Executor controller;
  private final MarkerCache markers;
  private final BooleanSupplier backlog;
  private final Traffic traffic;

  // A group coordinator that does not answer must not delay the reading of topics.
  private final PollingThread topicThread;
  private final PollingThread groupThread;

  private volatile @Nullable Scope latest;

  /**
   * As fresh as can be: a call to a fenced broker makes the client ask for metadata a hundred times
   * a second until the call times out.
   */
  private volatile List<Broker> brokers = List.of();

  private @Nullable BrokerDefaults defaults;
  private boolean unsupported;
  private long groupIntervalMs;
  private Instant trafficDue = Instant.MIN;

  public MetadataPoller(
      Clock clock,
      KafkaConnections kafka,
      LagReaderFactory lags,
      TopicControllerState state,
      MetadataUpdateHandler updates,
      Executor controller,
      BooleanSupplier backlog,
      Traffic traffic) {
    this.clock = clock;
    this.kafka = kafka;
    this.lags = lags;
    key = state.key;
    retentions = lags.open(key);
    KafkaCluster cluster = state.cluster();
    changes =
        cluster.spec().external() == null
            ? new GuardChangeSource(this, state.changes(), cluster)
            : ChangeSource.byTheClock();
    this.updates = updates;
    this.controller = controller;
    markers = state.markers();
    this.backlog = backlog;
    this.traffic = traffic;
    topicThread = new PollingThread(cluster);
    groupThread = new PollingThread(cluster);
  }

  public void start() {
    topicThread.start(this::readTopics, () -> unsupported ? UNSUPPORTED_INTERVAL_MS : 0);
    groupThread.start(() -> withScope(this::readGroups), () -> groupIntervalMs);
    changes.start();
  }

  private boolean readTopics() {
    Instant started = clock.instant();
    Scope last = latest;
    Due due =
        last == null
            ? Due.EVERYTHING
            : changes.next(started, last.known().size(), backlog.getAsBoolean());
    unsupported = false;
    try {
      if (last == null || due == Due.EVERYTHING) {
        readEverything();
      } else if (due == Due.BROKERS) {
        brokers = new BrokerReader(kafka.admin(last.cluster())).brokers();
        polled(null, null);
      }
      return true;
    } catch (InterruptException stopping) {
      return false;
    } catch (NoTopicIdsException noIds) {
      latest = null;
      unsupported = true;
      runOnController(() -> updates.unsupported(KafkaResult.explain(noIds)));
      return true;
    } catch (KafkaException | ClusterUnavailableException failure) {
      latest = null;
      changes.invalidate();
      runOnController(() -> updates.failed(started, KafkaResult.explain(failure)));
      return false;
    }
  }

  private void readEverything() {
    Scope scope = await(CompletableFuture.supplyAsync(updates::scope, controller));
    Admin admin = kafka.admin(scope.cluster());
    BrokerReader reader = new BrokerReader(admin);
    brokers = reader.brokers();
    BrokerDefaults read = reader.defaults(brokers).orElse(defaults);
    if (!Objects.equals(read, defaults)) {
      changes.invalidate();
      defaults = read;
    }
    TopicReading topics =
        new TopicReader(admin).readAll(scope.known(), changes.settingsToRead(scope.managed()));
    retentions.put(topics);
    polled(read, topics);
    latest = scope;
  }

  /** Polls, unless the last reading of topics has failed. Returns whether it did. */
  boolean withScope(Consumer<Scope> poll) {
    Scope scope = latest;
    if (scope != null) {
      poll.accept(scope);
    }
    return scope != null;
  }

  /** Brings the next poll of topics forward. */
  void hurry() {
    topicThread.hurry();
  }

  /** Reads these topics and their settings now. */
  void read(Scope scope, Set<String> names) {
    TopicReading reading = new TopicReader(kafka.admin(scope.cluster())).read(names, names);
    retentions.put(reading);
    controller.execute(() -> updates.merge(reading));
  }

  private void readGroups(Scope scope) {
    Admin admin = kafka.admin(scope.cluster());
    GroupReading groups = GroupReader.read(admin);
    runOnController(() -> updates.polledGroups(groups));
    int committedOffsets = groups.offsets().values().stream().mapToInt(Map::size).sum();
    groupIntervalMs =
        Math.max(
            Math.min(MAX_INTERVAL_MS, committedOffsets),
            Math.min(
                MAX_INTERVAL_OF_MANY_GROUPS_MS, INTERVAL_PER_GROUP_MS * groups.byName().size()));
    Instant now = clock.instant();
    if (!now.isBefore(trafficDue)) {
      trafficDue = now.plusSeconds(10).plusMillis(5L * scope.known().size());
      Map<String, Long> sizes = new TopicSizeReader(admin).sizes(brokers);
      sizes.keySet().retainAll(scope.managed());
      retentions.putAbsent(scope.known(), scope.settings());
      traffic.show(scope.managed(), sizes, lags.of(scope.cluster()).poll(groups, scope.known()));
    }
  }

  private void polled(@Nullable BrokerDefaults read, @Nullable TopicReading topics) {
    markers.refreshIfStale();
    List<Broker> listed = brokers;
    runOnController(() -> updates.polled(listed, read, topics));
  }

  /** Blocks until the controller has taken the result, so that results never pile up. */
  private void runOnController(Runnable update) {
    await(CompletableFuture.runAsync(update, controller));
  }

  private static <T> T await(CompletableFuture<T> result) {
    try {
      return result.get();
    } catch (ExecutionException failed) {
      throw new IllegalStateException(failed.getCause());
    } catch (InterruptedException stopped) {
      throw new InterruptException(stopped);
    }
  }

  @Override
  public void close() {
    topicThread.close();
    groupThread.close();
    changes.close();
    lags.close(key);
  }
}

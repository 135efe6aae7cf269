package dev.castellan.operator.topic;

import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.NoTopicIdsException;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TrafficReader;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.guard.ChangeFeed;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.topic.ReadingPace.Due;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one cluster in the background and hands each reading to its loop, so that a bulk read never
 * holds up a change.
 */
final class Observer implements AutoCloseable {
  private static final long MAX_INTERVAL_MS = 5_000;

  /** Only an upgrade of the service, or another address, gives it topic ids. */
  private static final long UNSUPPORTED_INTERVAL_MS = 15_000;

  /** Settings are also read in turn, this many a round, in case an alteration is ever missed. */
  private static final int REREAD_PER_ROUND = 100;

  /** The loop's side. A full reading blocks until the loop has taken it, so they never pile up. */
  interface Listener {
    Interest interest();

    void observed(List<Broker> brokers, @Nullable BrokerDefaults defaults, TopicReading topics);

    /** The brokers alone, while a large cluster is calm. */
    void observed(List<Broker> brokers);

    /** Some topics, out of turn. */
    void observed(TopicReading topics);

    void failed(Instant since, String cause);

    /** The cluster answers, but its topics cannot be managed. */
    void unsupported(String cause);

    void observed(GroupReading groups);
  }

  /**
   * What the loop wants read.
   *
   * @param known the topics in the snapshot
   * @param managed those whose settings it follows
   */
  record Interest(KafkaCluster cluster, Map<String, TopicState> known, Set<String> managed) {}

  private final Kube kube;
  private final KafkaConnections kafka;
  private final ChangeFeed feed;
  private final ReadingPace pace;
  private final Listener listener;
  private final BooleanSupplier backlog;
  private final LoopMetrics metrics;

  // A group coordinator or a guard that does not answer must not delay the reading of topics.
  private final Rounds topicRounds;
  private final Rounds groupRounds;
  private final Rounds guardRounds;

  private final AtomicBoolean anyMayBeAltered = new AtomicBoolean();
  private final AtomicLong missedAlterations = new AtomicLong();
  private final Deque<String> turns = new ArrayDeque<>();
  private volatile @Nullable Interest latest;

  /**
   * As fresh as can be: a call to a fenced broker makes the client ask for metadata a hundred times
   * a second until the call times out.
   */
  private volatile List<Broker> brokers = List.of();

  private @Nullable BrokerDefaults defaults;
  private boolean unsupported;
  private int committedOffsets;
  private Instant trafficDue = Instant.MIN;

  Observer(
      Kube kube,
      KafkaConnections kafka,
      KafkaCluster cluster,
      ChangeFeed feed,
      Listener listener,
      BooleanSupplier backlog,
      LoopMetrics metrics) {
    this.kube = kube;
    this.kafka = kafka;
    pace = new ReadingPace(cluster.spec().external() == null);
    this.feed = feed;
    this.listener = listener;
    this.backlog = backlog;
    this.metrics = metrics;
    topicRounds = new Rounds(cluster);
    groupRounds = new Rounds(cluster);
    guardRounds = new Rounds(cluster);
  }

  void start() {
    topicRounds.start(this::readTopics, () -> unsupported ? UNSUPPORTED_INTERVAL_MS : 0);
    groupRounds.start(this::readGroups, () -> Math.min(MAX_INTERVAL_MS, committedOffsets));
    guardRounds.start(this::readAltered, () -> 0);
  }

  private boolean readTopics() {
    Instant started = kube.clock().instant();
    Interest last = latest;
    Due due =
        last == null
            ? Due.EVERYTHING
            : pace.next(
                started,
                last.known().size(),
                feed.metadataChanges() + missedAlterations.get(),
                backlog.getAsBoolean());
    unsupported = false;
    try {
      if (last == null || due == Due.EVERYTHING) {
        readEverything();
      } else if (due == Due.BROKERS) {
        brokers = new BrokerReader(kafka.admin(last.cluster())).brokers();
        listener.observed(brokers);
      }
      return true;
    } catch (InterruptException stopping) {
      return false;
    } catch (NoTopicIdsException noIds) {
      latest = null;
      unsupported = true;
      listener.unsupported(Answer.explain(noIds));
      return true;
    } catch (KafkaException | ClusterUnavailableException failure) {
      latest = null;
      anyMayBeAltered.set(true);
      listener.failed(started, Answer.explain(failure));
      return false;
    }
  }

  private void readEverything() {
    Interest interest = listener.interest();
    Admin admin = kafka.admin(interest.cluster());
    BrokerReader reader = new BrokerReader(admin);
    brokers = reader.brokers();
    BrokerDefaults read = reader.defaults(brokers).orElse(defaults);
    if (!Objects.equals(read, defaults)) {
      anyMayBeAltered.set(true);
      defaults = read;
    }
    listener.observed(
        brokers, read, new TopicReader(admin).readAll(interest.known(), settingsToRead(interest)));
    latest = interest;
  }

  /** Settings are the costly part, so where guards name the altered topics, only those are read. */
  private Set<String> settingsToRead(Interest interest) {
    if (anyMayBeAltered.getAndSet(false) || interest.cluster().spec().external() != null) {
      return interest.managed();
    }
    Set<String> names = new HashSet<>();
    if (turns.isEmpty()) {
      turns.addAll(interest.managed());
    }
    for (int i = 0; i < REREAD_PER_ROUND && !turns.isEmpty(); i++) {
      names.add(turns.remove());
    }
    names.retainAll(interest.managed());
    return names;
  }

  private boolean readAltered() {
    Interest interest = latest;
    if (interest == null || interest.cluster().spec().external() != null) {
      return interest != null;
    }
    boolean known = false;
    try {
      long before = feed.metadataChanges();
      Optional<Set<String>> altered = feed.poll(interest.cluster());
      if (pace.isSurge(feed.metadataChanges() - before)) {
        topicRounds.hurry();
      }
      Set<String> names = altered.orElse(Set.of());
      if (!names.isEmpty()) {
        listener.observed(new TopicReader(kafka.admin(interest.cluster())).read(names, names));
      }
      known = altered.isPresent();
    } finally {
      if (!known) {
        anyMayBeAltered.set(true);
        missedAlterations.incrementAndGet();
      }
    }
    return true;
  }

  private boolean readGroups() {
    Interest interest = latest;
    if (interest == null) {
      return false;
    }
    Admin admin = kafka.admin(interest.cluster());
    GroupReading groups = GroupReader.read(admin);
    listener.observed(groups);
    committedOffsets = groups.offsets().values().stream().mapToInt(Map::size).sum();
    Instant now = kube.clock().instant();
    if (!now.isBefore(trafficDue)) {
      trafficDue = now.plusSeconds(10).plusMillis(5L * interest.known().size());
      TrafficReader traffic = new TrafficReader(admin);
      Map<String, Long> sizes = traffic.sizes(brokers);
      sizes.keySet().retainAll(interest.managed());
      metrics.traffic(sizes, traffic.lags(groups, interest.managed()::contains));
    }
    return true;
  }

  @Override
  public void close() {
    List.of(topicRounds, groupRounds, guardRounds).forEach(Rounds::close);
  }
}

package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * Watches combined nodes while they are taken down in turn. It asks each at its pod's address,
 * since a client that goes by names would not see a node whose name is stale.
 */
final class AvailabilityWatch {
  /** Kafka's timeouts of 2 s for a fetch and 1 s for a vote, with room for a busy machine. */
  private static final Duration AN_ELECTION = Duration.ofSeconds(8);

  private final TestCluster cluster;
  private final Set<String> stopped = new HashSet<>();
  private final Set<String> stoppedTooEarly = new TreeSet<>();
  private final Set<String> underMinIsr = new TreeSet<>();
  private Instant lastLeader = Instant.now();
  private Duration longestWithoutLeader = Duration.ZERO;

  private AvailabilityWatch(TestCluster cluster) {
    this.cluster = cluster;
  }

  /** Asserts that the cluster served throughout, and that no node left while another was stale. */
  static void assertAvailableDuring(TestCluster cluster, Runnable restarts) {
    AvailabilityWatch watch = new AvailabilityWatch(cluster);
    ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    Future<?> looking = thread.scheduleWithFixedDelay(watch::look, 0, 300, TimeUnit.MILLISECONDS);
    try {
      restarts.run();
      assertThat(looking).as("the watch").isNotDone();
    } finally {
      thread.shutdown();
    }
    watch.verify();
  }

  private synchronized void verify() {
    SoftAssertions.assertSoftly(
        all -> {
          all.assertThat(stopped).as("pods seen stopping").isNotEmpty();
          all.assertThat(stoppedTooEarly).isEmpty();
          all.assertThat(underMinIsr).as("leaders of partitions under their minimum").isEmpty();
          all.assertThat(longestWithoutLeader).as("without a leader").isLessThan(AN_ELECTION);
        });
  }

  private synchronized void look() {
    List<Pod> pods = cluster.pods();
    for (Pod leaving : pods) {
      if (leaving.isMarkedForDeletion() && stopped.add(leaving.getMetadata().getUid())) {
        pods.stream()
            .filter(other -> !other.equals(leaving) && !isReachableByName(other))
            .forEach(
                other ->
                    stoppedTooEarly.add(
                        name(leaving) + " left while " + name(other) + " was stale"));
      }
    }
    pods.forEach(this::scrape);
    longestWithoutLeader =
        Stream.of(longestWithoutLeader, Duration.between(lastLeader, Instant.now()))
            .max(Comparator.naturalOrder())
            .orElseThrow();
  }

  private void scrape(Pod pod) {
    if (pod.getStatus().getPodIP() == null) {
      return;
    }
    try {
      Metrics metrics = Metrics.ofNode(pod);
      if (metrics.sum("kafka_controller_active") == 1) {
        lastLeader = Instant.now();
      }
      if (metrics.sum("kafka_broker_under_min_isr_partitions") > 0) {
        underMinIsr.add(name(pod));
      }
    } catch (UncheckedIOException | IllegalStateException startingOrStopping) {
      // Such a node leads neither the quorum nor a partition.
    }
  }

  private boolean isReachableByName(Pod pod) {
    String host = name(pod) + "." + pod.getSpec().getSubdomain() + "." + cluster.namespace();
    try {
      return InetAddress.getByName(host + ".svc")
          .getHostAddress()
          .equals(pod.getStatus().getPodIP());
    } catch (UnknownHostException unknown) {
      return false;
    }
  }

  private static String name(Pod pod) {
    return pod.getMetadata().getName();
  }
}

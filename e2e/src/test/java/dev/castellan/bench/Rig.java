package dev.castellan.bench;

import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.OperatorLease;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.function.DoubleSupplier;

/**
 * The one-node Kafka that the rows about topics share, and the means to observe the operator at
 * work on it.
 */
final class Rig {
  static final String NAMESPACE = "bench";
  static final String TENANT = "tenant";
  private static final String KAFKA_WRITES =
      ".*call=\"(create|delete|alter|incremental|elect|add|remove|unregister|update).*";
  private static final double QUIET_BROKER_CORES = 0.3;
  private static final int LONGEST_SETTLING_SECONDS = 240;

  final ApiServerClient api = new ApiServerClient();

  // Kafka would remove a deleted topic's files a minute later, in the middle of some other
  // measurement. The JVM is the image's own: without its optimising compiler, a broker's cost per
  // topic grows with the fleet.
  final TestCluster kafka =
      TestCluster.start(
          NAMESPACE,
"""
pools: [{name: nodes, roles: [controller, broker], replicas: 1, storage: {size: 1Gi}}]
config: {log.segment.delete.delay.ms: 1000}
tenants: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: tenant}}, prefix: tenant-}]
""");

  final Team team = new Team(api, NAMESPACE, Team.Target.MAIN);
  final Team tenant = new Team(api, TENANT, Team.Target.MAIN);

  private Pod operatorPod;
  private NodeProcess operator;
  private NodeProcess broker;
  private double peakResidentMib;

  Rig() {
    findProcesses();
  }

  /** To be called after a restart. */
  void findProcesses() {
    operatorPod = OperatorLease.leader();
    operator = NodeProcess.of(operatorPod);
    broker = NodeProcess.of(kafka.pods().get(0));
  }

  NodeProcess operator() {
    return operator;
  }

  /** The highest peak of the leaders so far. Call it before one ends, or that one is left out. */
  double notePeakResidentMib() {
    Figures.say("       peak RSS %.0f MiB", operator.peakResidentMib());
    peakResidentMib = Math.max(peakResidentMib, operator.peakResidentMib());
    return peakResidentMib;
  }

  Metrics scrape() {
    return Metrics.ofOperator(operatorPod);
  }

  double topicsInSync() {
    return scrape().sum("castellan_topics", ".*InSync.*");
  }

  /** The Admin calls of this operator process that can change anything. */
  static double kafkaWrites(Metrics metrics) {
    return metrics.sum("castellan_kafka_calls_total", KAFKA_WRITES);
  }

  /**
   * Waits until neither the operator nor the broker has done any work for this long, so that none
   * leaks into the next figure.
   */
  void settle(Duration quiet) {
    long start = System.nanoTime();
    double writes = -1;
    double cpu = 0;
    while (true) {
      Metrics metrics = scrape();
      double waiting =
          metrics.sum("castellan_api_writes_waiting") + metrics.sum("castellan_topic_queue_depth");
      double brokerCores = (broker.cpuSeconds() - cpu) * 1000 / quiet.toMillis();
      if (kafkaWrites(metrics) == writes && waiting == 0 && brokerCores < QUIET_BROKER_CORES) {
        break;
      }
      if (Figures.secondsSince(start) > LONGEST_SETTLING_SECONDS) {
        throw new IllegalStateException(
            "No rest: %.0f Kafka writes in %s, %.0f items wait, and the broker takes %.2f cores"
                .formatted(kafkaWrites(metrics) - writes, quiet, waiting, brokerCores));
      }
      writes = kafkaWrites(metrics);
      cpu = broker.cpuSeconds();
      pause(quiet);
    }
    Figures.say("       at rest after %.1f s", Figures.secondsSince(start));
  }

  /** For a gap or a window that is part of a measurement. */
  static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }

  /** Runs work that returns its seconds, and prints where the CPU went. */
  double profile(String what, DoubleSupplier work) {
    return new CpuReport(operator).with("broker", broker).of(what, work);
  }
}

package dev.castellan.broker.launcher;

import dev.castellan.broker.guard.GuardAlterPolicy;
import dev.castellan.broker.metrics.TrafficSampler;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Properties;
import javax.management.JMException;
import javax.management.ObjectName;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;

/** Apache Kafka, in the launcher's own JVM. */
final class KafkaNode {
  /**
   * Handing over leadership takes a moment if there is a quorum. Without one Kafka would wait five
   * minutes, be killed, and have to recover every log.
   */
  private static final Duration HANDOVER_LIMIT = Duration.ofSeconds(15);

  /** Longer than an election takes. */
  private static final Duration QUORUM_SILENCE = Duration.ofSeconds(8);

  private final KafkaRaftServer server;
  private final boolean broker;
  private Object lastCommitted = "";
  private long lastCommitNanos;

  KafkaNode(NodeSettings settings) {
    Properties properties = new Properties();
    properties.putAll(GuardAlterPolicy.addTo(settings.kafka()));
    server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
    broker = settings.isBroker();
  }

  /** Returns once a broker has recovered its logs, is registered and unfenced, and listens. */
  void start(TrafficSampler traffic) {
    server.startup();
    RaftServerInternals.broker(server).ifPresent(traffic::start);
  }

  /**
   * A started broker goes on serving while the quorum is away. A controller serves while records
   * commit, which under a leader they do twice a second; it remembers a leader long after that one
   * is gone.
   */
  synchronized boolean serves() {
    if (broker) {
      return true;
    }
    try {
      Object committed =
          ManagementFactory.getPlatformMBeanServer()
              .getAttribute(new ObjectName("kafka.server:type=raft-metrics"), "high-watermark");
      if (!committed.equals(lastCommitted)) {
        lastCommitted = committed;
        lastCommitNanos = System.nanoTime();
      }
      return System.nanoTime() - lastCommitNanos < QUORUM_SILENCE.toNanos();
    } catch (JMException notPublished) {
      // metric.reporters can turn JMX off. A controller that has started did reach the quorum.
      return true;
    }
  }

  /** Hands leadership to other brokers, and closes the logs cleanly. */
  void stop() {
    // Only the broker's own shutdown takes a time limit.
    RaftServerInternals.broker(server).ifPresent(running -> running.shutdown(HANDOVER_LIMIT));
    server.shutdown();
  }

  void awaitStop() {
    server.awaitShutdown();
  }
}

package dev.castellan.operator.kafka.client;

import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Metric;

/**
 * Tells when a client has lost every node that it learnt of, so that a new one must start again
 * from the bootstrap addresses.
 *
 * <p>The client can go back to them by itself. But while no node answers, it then queues one more
 * request for metadata at every retry, and hundreds of them take a third of a core.
 */
final class AdminLivenessCheck {
  /** A client asks for metadata several times in this long, even when it has no calls. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  private final Metric responses;
  private double counted;
  private long countedAtNanos;

  AdminLivenessCheck(Admin admin) {
    responses =
        admin.metrics().values().stream()
            .filter(metric -> metric.metricName().name().equals("response-total"))
            .filter(metric -> metric.metricName().group().equals("admin-client-metrics"))
            .findFirst()
            .orElseThrow();
  }

  /** Never true of a client that has had no answer yet, since that one still knows no better. */
  boolean hasStopped() {
    long now = System.nanoTime();
    double count = (double) responses.metricValue();
    if (count != counted) {
      counted = count;
      countedAtNanos = now;
    }
    return count > 0 && now - countedAtNanos > SILENCE.toNanos();
  }
}

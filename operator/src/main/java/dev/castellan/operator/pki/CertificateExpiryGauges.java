package dev.castellan.operator.pki;

import dev.castellan.operator.kubernetes.ClusterKey;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The metric of when certificates expire, as Unix time. */
public final class CertificateExpiryGauges {
  private final MeterRegistry meters;
  private final Map<ClusterKey, MultiGauge> gauges = new ConcurrentHashMap<>();
  private final Map<ClusterKey, Map<String, Instant>> shown = new ConcurrentHashMap<>();

  public CertificateExpiryGauges(MeterRegistry meters) {
    this.meters = meters;
  }

  /** Replaces all that this instance shows for a cluster. */
  public synchronized void show(ClusterKey cluster, Map<String, Instant> expiries) {
    if (expiries.equals(shown.getOrDefault(cluster, Map.of()))) {
      return;
    }
    shown.put(cluster, Map.copyOf(expiries));
    gauges
        .computeIfAbsent(
            cluster,
            key ->
                MultiGauge.builder("castellan.certificate.expiry")
                    .baseUnit("seconds")
                    .description("When a certificate expires, as Unix time")
                    .tags("namespace", key.namespace(), "cluster", key.name())
                    .register(meters))
        .register(
            expiries.entrySet().stream()
                .<MultiGauge.Row<?>>map(
                    entry ->
                        MultiGauge.Row.of(
                            Tags.of("certificate", entry.getKey()),
                            entry.getValue().getEpochSecond()))
                .toList(),
            true);
    if (expiries.isEmpty()) {
      gauges.remove(cluster);
      shown.remove(cluster);
    }
  }
}

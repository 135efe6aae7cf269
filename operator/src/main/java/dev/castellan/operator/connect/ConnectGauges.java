package dev.castellan.operator.connect;

import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.ConnectNames;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A series for each KafkaConnect, with the reason of its Ready condition. */
final class ConnectGauges {
  private final MeterRegistry meters;
  private final Map<ConnectNames, Gauge> shown = new HashMap<>();

  ConnectGauges(MeterRegistry meters) {
    this.meters = meters;
  }

  synchronized void show(ConnectNames connect, Reason reason) {
    Gauge gauge =
        Gauge.builder("castellan.connects", () -> 1)
            .description("KafkaConnects by the reason of their Ready condition")
            .tags(
                "namespace",
                connect.namespace(),
                "connect",
                connect.connect(),
                "reason",
                reason.text())
            .register(meters);
    Gauge before = shown.put(connect, gauge);
    if (before != null && !before.getId().equals(gauge.getId())) {
      meters.remove(before);
    }
  }

  synchronized void remove(ConnectNames connect) {
    Optional.ofNullable(shown.remove(connect)).ifPresent(meters::remove);
  }
}

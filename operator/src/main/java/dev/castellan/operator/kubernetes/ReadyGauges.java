package dev.castellan.operator.kubernetes;

import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A series for each resource of a kind, with the reason of its Ready condition. */
public final class ReadyGauges {
  private final MeterRegistry meters;
  private final String kind;
  private final Map<String, Gauge> shown = new HashMap<>();

  /**
   * @param kind as in {@code connect}, which gives {@code castellan_connects} with that label
   */
  public ReadyGauges(MeterRegistry meters, String kind) {
    this.meters = meters;
    this.kind = kind;
  }

  public synchronized void show(HasMetadata resource, Reason reason) {
    Gauge before = shown.get(ResourceCache.idOf(resource));
    if (before != null && reason.text().equals(before.getId().getTag("reason"))) {
      return;
    }
    ObjectMeta metadata = resource.getMetadata();
    Gauge gauge =
        Gauge.builder("castellan." + kind + "s", () -> 1)
            .description(resource.getKind() + "s by the reason of their Ready condition")
            .tags(
                "namespace",
                metadata.getNamespace(),
                kind,
                metadata.getName(),
                "reason",
                reason.text())
            .register(meters);
    remove(resource);
    shown.put(ResourceCache.idOf(resource), gauge);
  }

  public synchronized void remove(HasMetadata resource) {
    Optional.ofNullable(shown.remove(ResourceCache.idOf(resource))).ifPresent(meters::remove);
  }
}

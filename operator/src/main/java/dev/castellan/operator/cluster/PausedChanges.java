package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.cluster.SpecDigests;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.operator.cluster.live.DynamicConfigClient;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Lists what the operator would do to a cluster if it were not paused. */
final class PausedChanges {
  private PausedChanges() {}

  /** Empty when it would do nothing. */
  static Optional<ReadyCondition> of(
      ClusterPlan plan, ClusterObservation seen, List<DynamicConfigClient.Change> settings) {
    String pending = String.join("; ", pending(plan, seen, settings));
    String message =
        "Paused by %s. Without it the operator would: %s.".formatted(Annotations.PAUSED, pending);
    return pending.isEmpty()
        ? Optional.empty()
        : Optional.of(new ReadyCondition(Reason.PAUSED, message));
  }

  private static List<String> pending(
      ClusterPlan plan, ClusterObservation seen, List<DynamicConfigClient.Change> settings) {
    if (seen.persisted() == null) {
      return List.of("create the cluster");
    }
    List<String> pending = new ArrayList<>();
    Service headless = seen.objects().headless();
    if (headless == null) {
      pending.add("create Service " + plan.names().headlessService());
    } else {
      SpecDigests applied =
          SpecDigests.parse(
              Objects.requireNonNullElse(Annotations.get(headless, SpecDigests.ANNOTATION), ""));
      SpecDigests.of(seen.cluster().spec())
          .changedSince(applied)
          .forEach(field -> pending.add("apply " + field));
    }
    for (PoolPlan pool : plan.pools()) {
      String name = plan.names().statefulSet(pool.name());
      StatefulSet live = seen.objects().statefulSets().get(name);
      if (live == null || !seen.objects().configMaps().containsKey(name)) {
        pending.add("create " + (live == null ? "StatefulSet " : "ConfigMap ") + name);
      } else if (!pool.leaving() && OwnedResourceWriter.wasEdited(live)) {
        pending.add("put back StatefulSet " + name);
      }
    }
    settings.forEach(change -> pending.add("change " + change));
    if (KafkaVersions.compare(plan.metadataVersion(), plan.persisted().metadataVersion()) > 0) {
      pending.add("raise the metadata version to " + plan.metadataVersion());
    }
    return pending;
  }
}

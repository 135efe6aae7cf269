package dev.castellan.operator.cluster.live;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * Changes a running cluster's settings and metadata version. Each method throws {@link
 * ClusterUnavailableException} if Kafka does not answer, and {@link SpecRefusedException} if it
 * refuses.
 */
public final class DynamicConfigClient {
  /**
   * One setting that differs.
   *
   * @param from null when it is at its default
   * @param to null to bring back the default
   */
  public record Change(String key, @Nullable String from, @Nullable String to) {
    @Override
    public String toString() {
      return key
          + " from "
          + Objects.requireNonNullElse(from, "its default")
          + " to "
          + Objects.requireNonNullElse(to, "its default");
    }
  }

  private final KafkaAdmin kafka;

  public DynamicConfigClient(Admin admin) {
    kafka = new KafkaAdmin(admin, KafkaFutures.BRIEF_TIMEOUT_MS);
  }

  /**
   * What must change for Kafka to hold the wanted settings and none of the others that the operator
   * set. Keys that it never set are left alone.
   */
  public List<Change> settingsToChange(Map<String, String> wanted, Set<String> ours) {
    Map<String, String> held = new HashMap<>();
    KafkaFutures.awaitBriefly(kafka.describeConfig(KafkaAdmin.ALL_BROKERS))
        .entries()
        .forEach(entry -> held.put(entry.name(), entry.value()));
    List<Change> changes = new ArrayList<>();
    wanted.forEach(
        (key, value) -> {
          if (!BrokerSettings.same(key, held.get(key), value)) {
            changes.add(
                new Change(
                    key, held.get(key), BrokerSettings.nextValue(key, held.get(key), value)));
          }
        });
    ours.stream()
        .filter(key -> !wanted.containsKey(key) && held.containsKey(key))
        .forEach(key -> changes.add(new Change(key, held.get(key), null)));
    return changes;
  }

  /** Makes all of the changes, or none. */
  public void change(List<Change> changes) {
    List<AlterConfigOp> operations =
        changes.stream().map(change -> KafkaAdmin.change(change.key(), change.to())).toList();
    awaitWrite(kafka.alterConfig(KafkaAdmin.ALL_BROKERS, operations), "spec.config");
  }

  /**
   * Raises the metadata version, and with it the features that the new release turns on. This
   * cannot be undone.
   */
  public void raiseMetadataVersion(String from, String to) {
    Map<String, FeatureUpdate> updates = new HashMap<>();
    KafkaVersions.featuresRaised(from, to)
        .forEach(
            (feature, level) ->
                updates.put(feature, new FeatureUpdate(level, FeatureUpdate.UpgradeType.UPGRADE)));
    awaitWrite(
        kafka
            .admin()
            .updateFeatures(updates, new UpdateFeaturesOptions().timeoutMs(kafka.timeoutMs()))
            .all(),
        "spec.metadataVersion");
  }

  private static void awaitWrite(KafkaFuture<Void> write, String field) {
    try {
      KafkaFutures.awaitBriefly(write);
    } catch (ClusterUnavailableException failure) {
      if (failure.getCause() instanceof ApiException refusal && KafkaResult.isRefusal(refusal)) {
        throw new SpecRefusedException(
            "Kafka refuses "
                + field
                + ": "
                + refusal.getMessage()
                + " Correct it, or set it back.");
      }
      throw failure;
    }
  }
}

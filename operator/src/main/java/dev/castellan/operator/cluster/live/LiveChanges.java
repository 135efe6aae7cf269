package dev.castellan.operator.cluster.live;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.RefusedException;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Changes a running cluster's settings and metadata version. Each method throws {@link
 * ClusterUnavailableException} if Kafka does not answer, and {@link RefusedException} if it
 * refuses.
 */
public final class LiveChanges {
  private static final ConfigResource ALL_BROKERS =
      new ConfigResource(ConfigResource.Type.BROKER, "");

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

  private final Admin admin;

  public LiveChanges(Admin admin) {
    this.admin = admin;
  }

  /**
   * What must change for Kafka to hold the wanted settings and none of the others that the operator
   * set. Keys that it never set are left alone.
   */
  public List<Change> settingsToChange(Map<String, String> wanted, Set<String> ours) {
    Map<String, String> held = new HashMap<>();
    Replies.await(
            admin
                .describeConfigs(
                    List.of(ALL_BROKERS),
                    new DescribeConfigsOptions().timeoutMs(Replies.TIMEOUT_MS))
                .all())
        .values()
        .forEach(
            config -> config.entries().forEach(entry -> held.put(entry.name(), entry.value())));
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
    Collection<AlterConfigOp> operations =
        changes.stream()
            .map(
                change ->
                    new AlterConfigOp(
                        new ConfigEntry(change.key(), change.to()),
                        change.to() == null
                            ? AlterConfigOp.OpType.DELETE
                            : AlterConfigOp.OpType.SET))
            .toList();
    awaitWrite(
        admin
            .incrementalAlterConfigs(
                Map.of(ALL_BROKERS, operations),
                new AlterConfigsOptions().timeoutMs(Replies.TIMEOUT_MS))
            .all(),
        "spec.config");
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
        admin
            .updateFeatures(updates, new UpdateFeaturesOptions().timeoutMs(Replies.TIMEOUT_MS))
            .all(),
        "spec.metadataVersion");
  }

  private static void awaitWrite(KafkaFuture<Void> write, String field) {
    try {
      Replies.await(write);
    } catch (ClusterUnavailableException failure) {
      if (failure.getCause() instanceof ApiException refusal
          && !(refusal instanceof RetriableException)) {
        throw new RefusedException(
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

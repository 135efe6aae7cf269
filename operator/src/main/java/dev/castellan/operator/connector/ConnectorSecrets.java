package dev.castellan.operator.connector;

import dev.castellan.core.connector.DesiredConfig;
import dev.castellan.core.connector.SecretAccess;
import dev.castellan.core.connector.SecretFiles;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.SecretRedaction;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies the values of configFrom into the Secret that a KafkaConnect's workers mount. Make one for
 * each reconcile: it reads each Secret once.
 */
final class ConnectorSecrets {
  private final KubernetesClient client;
  private final KafkaConnect connect;
  private final SecretAccess access;
  private final Map<String, Optional<Secret>> read = new HashMap<>();
  private final Map<String, String> valuesByEntry = new HashMap<>();
  private final Map<String, DesiredConfig> problemsByConnector = new HashMap<>();
  private SecretFiles files = new SecretFiles(Map.of());
  private @Nullable ReadyCondition unwritten;

  ConnectorSecrets(KubernetesClient client, KafkaConnect connect, SecretAccess access) {
    this.client = client;
    this.connect = connect;
    this.access = access;
  }

  /**
   * @param inForce whether a config that Connect has may name this entry
   */
  void sync(List<KafkaConnector> connectors, Predicate<String> inForce) {
    connectors.forEach(this::readValues);
    String name = ConnectNames.of(connect).connectorSecrets();
    Secret current = find(name).orElse(null);
    if (current != null
        && !connect
            .getMetadata()
            .getName()
            .equals(current.getMetadata().getLabels().get(Labels.CONNECT))) {
      unwritten =
          new ReadyCondition(
              Reason.NAME_CONFLICT,
              "The Secret %s exists and was not made for this KafkaConnect, so the operator will not put the values of spec.configFrom in it. Remove or rename it."
                  .formatted(name));
      return;
    }
    files = new SecretFiles(Secrets.text(current));
    SecretFiles next = files.with(valuesByEntry, inForce, () -> UUID.randomUUID().toString());
    if (!next.equals(files) || (current != null && !current.hasOwnerReferenceFor(connect))) {
      write(name, current, next);
    }
  }

  /** As the API server has them. */
  SecretFiles files() {
    return files;
  }

  /** Why a connector's values are not all among the {@link #files}. */
  Optional<DesiredConfig> problem(KafkaConnector connector) {
    String name = connector.getMetadata().getName();
    boolean written =
        connector.getSpec().secretSettings().stream()
            .map(setting -> SecretFiles.entry(name, setting))
            .allMatch(entry -> files.holds(entry, valuesByEntry.get(entry)));
    return Optional.ofNullable(problemsByConnector.get(name))
        .or(() -> Optional.ofNullable(written ? null : unwritten).map(DesiredConfig.Waiting::new));
  }

  private void readValues(KafkaConnector connector) {
    String name = connector.getMetadata().getName();
    List<SecretSetting> settings = connector.getSpec().secretSettings();
    for (int index = 0; index < settings.size(); index++) {
      SecretSetting setting = settings.get(index);
      String field = "spec.configFrom[" + index + "]";
      Optional<Secret> secret = find(setting.secret());
      Optional<String> refusal = secret.flatMap(access::refusal);
      String value = Secrets.text(secret.orElse(null)).get(setting.secretKey());
      if (refusal.isPresent()) {
        problemsByConnector.put(
            name,
            new DesiredConfig.Invalid(List.of(new ConfigError(field + ".secret", refusal.get()))));
      } else if (value == null) {
        problemsByConnector.putIfAbsent(name, missing(field, setting, secret.isPresent()));
      } else {
        valuesByEntry.put(SecretFiles.entry(name, setting), value);
      }
    }
  }

  private static DesiredConfig missing(String field, SecretSetting setting, boolean exists) {
    return new DesiredConfig.Waiting(
        new ReadyCondition(
            Reason.WAITING_FOR_SECRET,
            "%s names the Secret %s, which %s. Add it, and this goes ahead by itself, or correct the name."
                .formatted(
                    field,
                    PrintableText.quote(setting.secret()),
                    exists
                        ? "has no key " + PrintableText.quote(setting.secretKey())
                        : "does not exist in this namespace")));
  }

  private Optional<Secret> find(String name) {
    return read.computeIfAbsent(
        name, any -> Secrets.find(client, connect.getMetadata().getNamespace(), name));
  }

  private void write(String name, @Nullable Secret current, SecretFiles next) {
    Secret wanted =
        (current == null ? new SecretBuilder() : new SecretBuilder(current))
            .withData(Secrets.data(next.files()))
            .editOrNewMetadata()
            .withNamespace(connect.getMetadata().getNamespace())
            .withName(name)
            .addToLabels(Labels.ofConnect(connect.getMetadata().getName()))
            .withOwnerReferences(WorkloadOwner.referenceTo(connect))
            .endMetadata()
            .build();
    try {
      if (current == null) {
        client.resource(wanted).create();
      } else {
        client.resource(wanted).update();
      }
      files = next;
    } catch (KubernetesClientException failure) {
      unwritten =
          ApiFailures.condition(
              "write the Secret " + name,
              new SecretRedaction(file -> true).of(failure, current, wanted));
    }
  }
}

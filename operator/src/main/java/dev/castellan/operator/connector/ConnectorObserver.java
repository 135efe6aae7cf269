package dev.castellan.operator.connector;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.connector.ConnectorConfig;
import dev.castellan.core.connector.ConnectorHistory;
import dev.castellan.core.connector.ConnectorSnapshot;
import dev.castellan.core.connector.ConnectorTopics;
import dev.castellan.core.connector.ConnectorValidation;
import dev.castellan.core.connector.DesiredConfig;
import dev.castellan.core.connector.FailureText;
import dev.castellan.core.connector.ObservedConnector;
import dev.castellan.core.connector.SecretAccess;
import dev.castellan.core.connector.SecretFiles;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what the planner needs about the connectors of a KafkaConnect, for one reconcile. */
final class ConnectorObserver {
  private final ConnectorContext context;
  private final KafkaConnect connect;
  private final ConnectorSecrets secrets;
  private @Nullable Set<String> deletedTopics;

  ConnectorObserver(ConnectorContext context, KafkaConnect connect) {
    this.context = context;
    this.connect = connect;
    String namespace = connect.getMetadata().getNamespace();
    SecretAccess access =
        SecretAccess.of(context.connectsIn(namespace), context.clusters().inNamespace(namespace));
    secrets = new ConnectorSecrets(context.client(), connect, access);
  }

  /**
   * Brings the workers' Secret up to date.
   *
   * @param live null if Connect could not be asked, and then no value is dropped
   */
  void syncSecrets(List<KafkaConnector> connectors, @Nullable Map<String, ObservedConnector> live) {
    if (live == null) {
      secrets.sync(connectors, entry -> true);
      return;
    }
    Set<String> inForce = new HashSet<>();
    live.values().forEach(one -> inForce.addAll(SecretFiles.entriesIn(one.config())));
    secrets.sync(connectors, inForce::contains);
  }

  ConnectorSnapshot observe(
      KafkaConnector connector, @Nullable ObservedConnector live, ConnectorHistory history) {
    DesiredConfig desired = desired(connector);
    if (desired instanceof DesiredConfig.Complete complete
        && (live == null || !live.config().equals(complete.config()))
        && history.refusalOf(complete.config()) == null) {
      desired = undelivered(complete.config()).orElse(desired);
    }
    Instant now = context.clock().instant();
    return new ConnectorSnapshot(
        connector,
        context.reporter().latest(connector),
        desired,
        live,
        history.seen(live, now),
        deletedTopics(),
        new FailureText(secrets.files().valuesOf(connector.getMetadata().getName())),
        now);
  }

  private DesiredConfig desired(KafkaConnector connector) {
    List<ConfigError> errors = new ArrayList<>(ConnectorValidation.errors(connector.getSpec()));
    context.binding(connector).refusedMove().ifPresent(errors::add);
    ConnectorTopics.deletedDeadLetterTopic(connector.getSpec(), deletedTopics())
        .ifPresent(errors::add);
    return errors.isEmpty()
        ? secrets
            .problem(connector)
            .orElseGet(() -> ConnectorConfig.of(connector, connect, secrets.files()))
        : new DesiredConfig.Invalid(errors);
  }

  /** The list that the workers go by. */
  private Set<String> deletedTopics() {
    if (deletedTopics == null) {
      ConnectNames names = ConnectNames.of(connect);
      deletedTopics =
          Stream.ofNullable(
                  context
                      .client()
                      .configMaps()
                      .inNamespace(names.namespace())
                      .withName(names.workers())
                      .get())
              .flatMap(
                  list -> list.getData().getOrDefault(WorkerPodLayout.DELETED_TOPICS, "").lines())
              .collect(Collectors.toSet());
    }
    return deletedTopics;
  }

  private Optional<DesiredConfig> undelivered(Map<String, String> config) {
    Set<String> versions = SecretFiles.versionsIn(config);
    List<String> lacking =
        versions.isEmpty() ? List.of() : context.delivery().workersWithout(connect, versions);
    return lacking.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new DesiredConfig.Waiting(
                new ReadyCondition(
                    Reason.UPDATING,
                    "The values of spec.configFrom have yet to reach %s."
                        .formatted(NameList.some(lacking)))));
  }
}

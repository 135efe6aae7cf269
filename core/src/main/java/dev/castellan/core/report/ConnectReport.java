package dev.castellan.core.report;

import dev.castellan.crds.Condition;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaConnect or a KafkaConnector, as its status has it.
 *
 * @param resource as namespace/name
 * @param running how many of its workers or tasks, such as 2/3
 */
public record ConnectReport(
    String kind,
    String resource,
    boolean ready,
    @Nullable String running,
    @Nullable String reason,
    String message) {

  public static ConnectReport of(KafkaConnect connect) {
    int ready = Objects.requireNonNullElse(connect.status().readyReplicas(), 0);
    return of(connect, connect.status().conditions(), ready + "/" + connect.spec().workers());
  }

  public static ConnectReport of(KafkaConnector connector) {
    return of(connector, connector.status().conditions(), connector.status().runningTasks());
  }

  private static ConnectReport of(
      HasMetadata resource, @Nullable List<Condition> conditions, @Nullable String running) {
    Optional<Condition> ready =
        Condition.find(conditions, Condition.READY)
            .filter(
                one ->
                    Objects.equals(
                        one.observedGeneration(), resource.getMetadata().getGeneration()));
    return new ConnectReport(
        resource.getKind(),
        resource.getMetadata().getNamespace() + "/" + resource.getMetadata().getName(),
        ready.filter(Condition::holds).isPresent(),
        running,
        ready.map(Condition::reason).orElse(null),
        ready.map(Condition::message).orElse("The operator has not reported on this spec yet."));
  }
}

package dev.castellan.core.connector;

import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which KafkaConnect a KafkaConnector belongs to. Once it has run on one it stays there, since on
 * another it would start without its offsets.
 *
 * @param named by its spec
 * @param bound by its status
 * @param existing the KafkaConnects of its namespace
 */
public record ConnectorBinding(
    @Nullable String named, @Nullable String bound, List<String> existing) {

  /** Empty if that KafkaConnect does not exist. */
  public Optional<String> connect() {
    return meant().filter(existing::contains);
  }

  private Optional<String> meant() {
    return Optional.ofNullable(bound)
        .or(() -> Optional.ofNullable(named))
        .or(() -> existing.stream().findFirst().filter(only -> existing.size() == 1));
  }

  /** The error of a spec that asks for another KafkaConnect than the one it has. */
  public Optional<ConfigError> refusedMove() {
    return named == null || bound == null || named.equals(bound)
        ? Optional.empty()
        : Optional.of(
            new ConfigError(
                "spec.connect",
                "The connector's offsets are kept by KafkaConnect %s. Set it back, or delete this resource and apply it again to start over on %s."
                    .formatted(bound, named)));
  }

  /** Why {@link #connect} is empty. */
  public ReadyCondition whyNone() {
    Optional<ConfigError> move = refusedMove();
    if (move.isPresent()) {
      return new ReadyCondition(Reason.INVALID_SPEC, ConnectorValidation.describe(move.get()));
    }
    if (meant().isEmpty() && !existing.isEmpty()) {
      return new ReadyCondition(
          Reason.INVALID_SPEC,
          "spec.connect is missing, and this namespace has several KafkaConnects. Set it to one of %s."
              .formatted(NameList.some(existing)));
    }
    return new ReadyCondition(
        Reason.CONNECT_NOT_FOUND,
        "This namespace has no KafkaConnect%s. Apply it, and this goes ahead by itself%s."
            .formatted(
                meant().map(name -> " " + name).orElse(""),
                bound == null && named != null ? ", or correct spec.connect" : ""));
  }
}

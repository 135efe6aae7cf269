package dev.castellan.core.connector;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import java.util.Optional;

/**
 * The value of the annotation that resets a connector's offsets: UID/GENERATION/ANYTHING. It holds
 * for one stop of one resource, so a copy in git or in a backup never resets them again.
 */
public final class OffsetsResetRequest {
  private OffsetsResetRequest() {}

  /**
   * @param attempt tells this request from earlier ones
   */
  public static String of(KafkaConnector connector, String attempt) {
    return "%s/%d/%s"
        .formatted(
            connector.getMetadata().getUid(), connector.getMetadata().getGeneration(), attempt);
  }

  /** Why this connector's offsets cannot be reset as it is. */
  public static Optional<String> notStopped(KafkaConnector connector) {
    return connector.getSpec().targetState() == State.STOPPED
        ? Optional.empty()
        : Optional.of(
            "Only a stopped connector's offsets can be reset. Set spec.state to stopped first.");
  }

  static Optional<String> refusal(KafkaConnector connector, String request) {
    return request.startsWith(of(connector, ""))
        ? notStopped(connector)
        : Optional.of(
            "The annotation %s is not for this resource and generation. Run: kubectl castellan offsets %s --reset"
                .formatted(Annotations.RESET_OFFSETS, connector.getMetadata().getName()));
  }
}

package dev.castellan.connect.guard;

import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.runtime.AbstractStatus;
import org.apache.kafka.connect.runtime.ConnectorStatus;
import org.apache.kafka.connect.runtime.TaskStatus;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.KafkaStatusBackingStore;
import org.apache.kafka.connect.util.SharedTopicAdmin;
import org.jspecify.annotations.Nullable;

/** Keeps the values of configFrom out of the stack traces in the status topic. */
final class RedactingStatusStore extends KafkaStatusBackingStore {
  private final ConnectorSecrets secrets;

  RedactingStatusStore(
      ConnectorSecrets secrets, Converter converter, SharedTopicAdmin admin, String clientId) {
    super(Time.SYSTEM, converter, admin, clientId);
    this.secrets = secrets;
  }

  @Override
  public void put(ConnectorStatus status) {
    super.put(redacted(status));
  }

  @Override
  public void putSafe(ConnectorStatus status) {
    super.putSafe(redacted(status));
  }

  @Override
  public void put(TaskStatus status) {
    super.put(redacted(status));
  }

  @Override
  public void putSafe(TaskStatus status) {
    super.putSafe(redacted(status));
  }

  private ConnectorStatus redacted(ConnectorStatus old) {
    return new ConnectorStatus(
        old.id(), old.state(), trace(old), old.workerId(), old.generation(), old.version());
  }

  private TaskStatus redacted(TaskStatus old) {
    return new TaskStatus(
        old.id(), old.state(), old.workerId(), old.generation(), trace(old), old.version());
  }

  private @Nullable String trace(AbstractStatus<?> status) {
    return status.trace() == null ? null : secrets.redact(status.trace());
  }
}

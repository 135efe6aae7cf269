package dev.castellan.operator.topic.state;

/** Where a KafkaTopic is in its life. {@link TrackedTopic#phase} derives it. */
public enum TopicPhase {
  /** The finalizer is not on the resource, so nothing is done in Kafka. */
  NO_FINALIZER,
  /** It owns no topic: one is about to be created or adopted, or its spec was refused. */
  PENDING,
  /** It owns a topic whose leaders are not known to serve. */
  WAITING_FOR_LEADERS,
  SERVING,
  /** The resource was deleted, and the finalizer holds it. */
  DELETING,
  /** Its deletion is done, and the finalizer is being removed. */
  RELEASED;

  public boolean isReconciled() {
    return this != NO_FINALIZER && this != RELEASED;
  }
}

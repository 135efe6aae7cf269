package dev.castellan.operator.kafka;

import org.apache.kafka.common.KafkaException;

/** The service answers, but gives its topics no ids. The message is fit for status. */
public final class NoTopicIdsException extends KafkaException {
  private static final long serialVersionUID = 1L;

  NoTopicIdsException() {
    super(
        "The service at spec.external gives its topics no ids. Without them Castellan cannot tell a"
            + " topic from another of the same name, so it creates, changes and deletes none. Use"
            + " Apache Kafka 3.9 or later, or a version of the service that has topic ids.");
  }
}

package dev.castellan.connect.guard;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.AppInfoParser;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * Every connector's last transformation. It fails a source task before that creates a deleted
 * topic, or writes to one of the workers' own.
 */
public final class SourceTopicCheck<R extends ConnectRecord<R>>
    implements Transformation<R>, Versioned {
  static final String WORKER_TOPICS = "worker.topics";

  /**
   * Never valid. Connect parses it before it makes a connector or task, and fails with its value.
   */
  static final String REFUSAL = "refusal";

  /** An error, since errors.tolerance would skip the record after an exception, and so lose it. */
  private static final class TopicRefusedError extends Error {
    private static final long serialVersionUID = 1L;

    TopicRefusedError(String message) {
      super(message);
    }
  }

  private List<String> workerTopics = List.of();

  @Override
  public void configure(Map<String, ?> settings) {
    workerTopics = List.of(String.valueOf(settings.get(WORKER_TOPICS)).split(","));
  }

  @Override
  public R apply(R record) {
    String topic = record.topic();
    if (record instanceof SourceRecord && topic != null) {
      if (DeletedTopics.MOUNTED.contains(topic)) {
        throw new TopicRefusedError(DeletedTopics.refusal(topic));
      }
      if (workerTopics.contains(topic)) {
        throw new TopicRefusedError(workersOwn(topic));
      }
    }
    return record;
  }

  static String workersOwn(String topic) {
    return "The topic " + topic + " holds the workers' own state. Have the connector use another.";
  }

  @Override
  public ConfigDef config() {
    ConfigDef.Validator absent =
        (name, value) -> {
          if (value != null) {
            throw new ConfigException(value.toString());
          }
        };
    return new ConfigDef()
        .define(
            REFUSAL,
            ConfigDef.Type.STRING,
            null,
            absent,
            ConfigDef.Importance.LOW,
            "Set by the worker.");
  }

  @Override
  public String version() {
    return AppInfoParser.getVersion();
  }

  @Override
  public void close() {}
}

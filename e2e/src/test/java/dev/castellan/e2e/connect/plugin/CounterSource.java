package dev.castellan.e2e.connect.plugin;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/**
 * Writes 1, 2, 3 and so on, each with the hash of its password. Like a careless plugin, it quotes a
 * password that starts with "invalid" in its validation, and one with "failing" in its failure.
 */
public final class CounterSource extends SourceConnector {
  private Map<String, String> settings;

  @Override
  public ConfigDef config() {
    return new ConfigDef()
        .define("topic", Type.STRING, Importance.HIGH, "Where it writes.")
        .define("pause.ms", Type.INT, 50, Importance.LOW, "Between two records.")
        .define(
            "password",
            Type.STRING,
            "",
            (name, value) -> {
              if (String.valueOf(value).startsWith("invalid")) {
                throw new ConfigException(name, value);
              }
            },
            Importance.LOW,
            "Stands for a login.");
  }

  @Override
  public void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Counter.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int most) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  @Override
  public String version() {
    return "1";
  }

  /** Goes on from its committed offset. */
  public static final class Counter extends SourceTask {
    private static final Map<String, String> PARTITION = Map.of("counter", "only");

    private Map<String, Object> settings;
    private long number;

    @Override
    public void start(Map<String, String> given) {
      settings = new CounterSource().config().parse(given);
      if (settings.get("password").toString().startsWith("failing")) {
        throw new ConnectException(
            "Cannot log in", new IllegalStateException("Refused " + settings.get("password")));
      }
      Map<String, Object> offset = context.offsetStorageReader().offset(PARTITION);
      number = offset == null ? 0 : (Long) offset.get("number");
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      Thread.sleep((Integer) settings.get("pause.ms"));
      number++;
      return List.of(
          new SourceRecord(
              PARTITION,
              Map.of("number", number),
              (String) settings.get("topic"),
              0,
              Schema.STRING_SCHEMA,
              number + " " + settings.get("password").hashCode()));
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }
}

package dev.castellan.connect.launcher;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** Writes its password to a topic once, and is as careless with it as a connector can be. */
public final class EchoConnector extends SourceConnector {
  private Map<String, String> config = Map.of();

  @Override
  public void start(Map<String, String> given) {
    config = given;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int most) {
    return List.of(Map.of("topic", config.get("topic"), "login", "me:" + config.get("password")));
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef()
        .define(
            "password",
            ConfigDef.Type.STRING,
            "",
            (name, value) -> {
              if (value.toString().startsWith("invalid")) {
                throw new ConfigException(name, value, "Too weak");
              }
            },
            ConfigDef.Importance.HIGH,
            "");
  }

  @Override
  public Class<? extends Task> taskClass() {
    return EchoTask.class;
  }

  @Override
  public void stop() {}

  @Override
  public String version() {
    return "1";
  }

  /** Fails for a password that starts with "wrong". */
  public static final class EchoTask extends SourceTask {
    private List<SourceRecord> unsent = List.of();

    @Override
    public void start(Map<String, String> config) {
      String login = config.get("login");
      System.out.println("Logging in as " + login);
      if (login.startsWith("me:wrong")) {
        throw new ConnectException("Cannot log in as " + login);
      }
      unsent =
          List.of(new SourceRecord(null, null, config.get("topic"), Schema.STRING_SCHEMA, login));
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      List<SourceRecord> records = unsent;
      unsent = List.of();
      Thread.sleep(50);
      return records;
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }
}

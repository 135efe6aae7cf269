package dev.castellan.core.connect;

/** The topics in which Connect keeps its state. */
public enum ConnectTopic {
  CONFIGS("configs", "config"),
  OFFSETS("offsets", "offset"),
  STATUS("status", "status");

  private final String suffix;
  private final String settingPrefix;

  ConnectTopic(String suffix, String settingPrefix) {
    this.suffix = suffix;
    this.settingPrefix = settingPrefix;
  }

  /** Its name after a group's id, or its KafkaTopic's after the workers' name. */
  public String after(String name) {
    return name + "-" + suffix;
  }

  String nameKey() {
    return settingPrefix + ".storage.topic";
  }

  String factorKey() {
    return settingPrefix + ".storage.replication.factor";
  }
}

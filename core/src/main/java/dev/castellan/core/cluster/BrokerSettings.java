package dev.castellan.core.cluster;

import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.SettingValues;
import dev.castellan.core.settings.Spelling;
import dev.castellan.core.topic.TopicConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.server.config.AbstractKafkaConfig;
import org.apache.kafka.server.config.DynamicBrokerConfig;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's broker settings, split by how they take effect. A live setting stays out of the pods'
 * files, so that removing it brings back Kafka's default and not the value that a pod started with.
 *
 * @param atStart what goes into the files; a change restarts the pods
 * @param live what is set through the Admin API, for the whole cluster
 * @param unknown keys that Kafka does not define. They are passed on, since plugins have their own.
 */
public record BrokerSettings(
    Map<String, String> atStart,
    Map<String, String> live,
    List<String> unknown,
    ReplicationSettings replication) {
  private static final String MIN_ISR = ReplicationDefaults.MIN_ISR;
  static final Map<String, ConfigKey> KEYS = AbstractKafkaConfig.CONFIG_DEF.configKeys();
  private static final Map<String, String> UPDATE_MODES =
      DynamicBrokerConfig.dynamicConfigUpdateModes();
  private static final Pattern KEY = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,248}");
  private static final Pattern THREAD_POOL =
      Pattern.compile(".*(threads|thread\\.pool\\.size|num\\.replica\\.fetchers).*");
  private static final Pattern LIVE_SINCE_4_4 =
      Pattern.compile(
          "errors\\.deadletterqueue\\..*|group\\..*\\.assignor\\.offload\\.enable|log\\.remote\\.copy\\.lag\\..*");

  /** The defaults that differ from Kafka's, for a new cluster of this many brokers. */
  static SortedMap<String, String> defaults(int brokers) {
    return ReplicationDefaults.forBrokers(brokers)
        .over(Map.of("auto.create.topics.enable", "false"));
  }

  /** Reads {@code spec.config} over the cluster's defaults. */
  static BrokerSettings of(
      @Nullable Map<String, Object> config, Map<String, String> defaults, String version) {
    ReplicationDefaults replication = ReplicationDefaults.of(defaults);
    Map<String, String> atStart = new TreeMap<>(defaults);
    // The live value wins. This one changes with the factor, so that one roll serves both.
    atStart.put(MIN_ISR, Integer.toString(ReplicationDefaults.minIsrFor(replication.factor())));
    Map<String, String> declared = new TreeMap<>();
    // Kafka lets the cluster's minimum ISR change but never be removed.
    Map<String, String> live = new TreeMap<>(Map.of(MIN_ISR, defaults.getOrDefault(MIN_ISR, "1")));
    List<String> unknown = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    new TreeMap<>(config == null ? Map.<String, Object>of() : config)
        .forEach(
            (key, typed) -> {
              try {
                String value = canonical(key, typed);
                declared.put(key, value);
                (isLive(key, value, version) ? live : atStart).put(key, value);
                if (!KEYS.containsKey(key)) {
                  unknown.add(key);
                }
              } catch (InvalidValueException | SpecRefusedException invalid) {
                problems.add("spec.config[" + key + "]: " + invalid.getMessage());
              }
            });
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
    // The hours and minutes are read only at a start. Until then, a log.retention.ms that they
    // replace would give way to whatever the pods started with.
    Optional.ofNullable(InheritedSettings.named(atStart).get(TopicConfig.RETENTION_MS))
        .ifPresent(millis -> live.putIfAbsent("log.retention.ms", millis));
    return new BrokerSettings(
        atStart, live, unknown, new ReplicationSettings(replication, declared));
  }

  /** What topics inherit once all of these settings are in force. */
  public InheritedSettings inherited() {
    Map<String, String> all = new HashMap<>(atStart);
    all.putAll(live);
    return InheritedSettings.of(all);
  }

  /** Whether Kafka's brokers have a setting of this name. */
  public static boolean isKnown(String key) {
    return KEYS.containsKey(key);
  }

  /** What to tell the user of a key in {@link #unknown}. */
  public static String explainUnknown(String key) {
    return explainTopicSetting(key)
        .orElseGet(
            () ->
                "spec.config["
                    + key
                    + "] is no setting of Kafka's, so only a plugin will read it."
                    + Spelling.hint(key, KEYS.keySet()));
  }

  /** Empty unless a key in {@link #unknown} is a topic's name for a broker setting. */
  public static Optional<String> explainTopicSetting(String key) {
    return Optional.ofNullable(ServerTopicConfigSynonyms.TOPIC_CONFIG_SYNONYMS.get(key))
        .map(
            brokerKey ->
                "spec.config[%s] is a topic setting, which a broker ignores. Use %s for the default of all topics, or set it in a KafkaTopic."
                    .formatted(key, brokerKey));
  }

  /** Whether two texts are one value of this key. */
  public static boolean same(String key, @Nullable String a, @Nullable String b) {
    ConfigKey definition = KEYS.get(key);
    return SettingValues.same(definition == null ? null : definition.type, a, b);
  }

  /**
   * The value to set next on the way to a live one. Kafka resizes a thread pool by a factor of two
   * at most, so a longer way leads over the default.
   */
  public static String nextValue(String key, @Nullable String current, String wanted) {
    ConfigKey definition = KEYS.get(key);
    boolean tooFar =
        definition != null
            && current != null
            && THREAD_POOL.matcher(key).matches()
            && !withinFactorOfTwo(current, wanted);
    return tooFar ? String.valueOf(Objects.requireNonNull(definition).defaultValue) : wanted;
  }

  /** Refuses a key that no user may set. */
  static void checkKey(String key) {
    if (!KEY.matcher(key).matches()) {
      throw new SpecRefusedException(
          "a key may hold only letters, digits, '.', '_' and '-'. Correct it.");
    }
    Optional<String> remedy = ReservedSettings.remedy(key);
    if (remedy.isPresent()) {
      throw new SpecRefusedException("the operator owns this setting. " + remedy.get());
    }
  }

  private static String canonical(String key, @Nullable Object typed) {
    checkKey(key);
    if (SecretSettings.isSecret(key)) {
      throw new SpecRefusedException(
          "this setting is a secret, and spec.config is stored in a ConfigMap. Put the value in a Secret, and name that in spec.configFrom.");
    }
    ConfigKey definition = KEYS.get(key);
    return definition == null
        ? SettingValues.canonical(key, typed)
        : SettingValues.canonical(definition, typed);
  }

  private static boolean isLive(String key, String value, String version) {
    ConfigKey definition = KEYS.get(key);
    if (definition == null
        || !"cluster-wide".equals(UPDATE_MODES.get(key))
        || key.equals("metric.reporters")) {
      return false;
    }
    if (LIVE_SINCE_4_4.matcher(key).matches()) {
      return KafkaVersions.compare(version, "4.4") >= 0;
    }
    // A node that starts resizes its pools from the default, by the same factor of two at most.
    return !THREAD_POOL.matcher(key).matches()
        || withinFactorOfTwo(String.valueOf(definition.defaultValue), value);
  }

  private static boolean withinFactorOfTwo(String from, String to) {
    long before = Long.parseLong(from);
    long after = Long.parseLong(to);
    return after > 0 && after >= before / 2 && after <= before * 2;
  }
}

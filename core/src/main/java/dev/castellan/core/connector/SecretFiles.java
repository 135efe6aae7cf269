package dev.castellan.core.connector;

import dev.castellan.core.cluster.Digest;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.crds.SecretSetting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The content of the Secret that a KafkaConnect's workers mount. Each entry of a configFrom has a
 * file with its value, and one with a version.
 *
 * <p>A version is random, so it says nothing about the value. It is part of the placeholder, so a
 * new value is a new config, on which Connect restarts the connector and its tasks.
 */
public record SecretFiles(Map<String, String> files) {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\{" + WorkerPodLayout.CONFIG_PROVIDER + ":([0-9a-f]{32}):([^}]*)}");

  /**
   * The name of a value's file. It differs for another Secret, so that settings that are still in
   * force never get a password that is meant for their successors.
   */
  public static String entry(String connector, SecretSetting setting) {
    return Digest.of(connector) + Digest.of(setting.secret() + "/" + setting.secretKey());
  }

  /** The entries that the placeholders of a config name. */
  public static Set<String> entriesIn(Map<String, String> config) {
    return partsIn(config, 1);
  }

  /** The versions that a worker needs for a config. */
  public static Set<String> versionsIn(Map<String, String> config) {
    return partsIn(config, 2);
  }

  private static Set<String> partsIn(Map<String, String> config, int group) {
    return config.values().stream()
        .map(PLACEHOLDER::matcher)
        .filter(Matcher::matches)
        .map(found -> found.group(group))
        .collect(Collectors.toSet());
  }

  /** Whether two configs differ in no more than the versions of their Secrets. */
  public static boolean sameButForVersions(Map<String, String> one, Map<String, String> other) {
    return withoutVersions(one).equals(withoutVersions(other));
  }

  private static Map<String, String> withoutVersions(Map<String, String> config) {
    Map<String, String> bare = new TreeMap<>(config);
    bare.replaceAll((key, value) -> PLACEHOLDER.matcher(value).replaceAll("$1"));
    return bare;
  }

  /**
   * The files once they hold these values.
   *
   * @param values by entry
   * @param inForce whether to keep an entry even without a value, since a config in Connect names
   *     it
   */
  public SecretFiles with(
      Map<String, String> values, Predicate<String> inForce, Supplier<String> newVersion) {
    Map<String, String> next = new TreeMap<>(files);
    next.keySet()
        .removeIf(
            file -> {
              String entry = file.replaceFirst("\\..*", "");
              return !values.containsKey(entry) && !inForce.test(entry);
            });
    values.forEach(
        (entry, value) -> {
          String version = entry + WorkerPodLayout.VERSION_SUFFIX;
          if (!value.equals(next.put(entry, value)) || !next.containsKey(version)) {
            next.put(version, newVersion.get());
          }
        });
    return new SecretFiles(next);
  }

  public boolean holds(String entry, @Nullable String value) {
    return value != null && value.equals(files.get(entry));
  }

  /** What stands for an entry's value in Connect's config topic. */
  public String placeholder(String entry) {
    return "${%s:%s:%s}"
        .formatted(
            WorkerPodLayout.CONFIG_PROVIDER,
            entry,
            files.get(entry + WorkerPodLayout.VERSION_SUFFIX));
  }

  /** The values of one connector. Earlier ones are hidden by the worker that has read them. */
  public List<String> valuesOf(String connector) {
    String prefix = Digest.of(connector);
    return files.entrySet().stream()
        .filter(file -> file.getKey().startsWith(prefix))
        .filter(file -> !file.getKey().endsWith(WorkerPodLayout.VERSION_SUFFIX))
        .map(Map.Entry::getValue)
        .toList();
  }

  @Override
  public String toString() {
    return files.keySet().toString();
  }
}

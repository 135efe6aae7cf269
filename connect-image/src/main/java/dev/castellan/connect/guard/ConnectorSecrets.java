package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.log.SecretRedactor;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The values of configFrom, which the config topic holds only as placeholders. */
public final class ConnectorSecrets {
  /** The version only makes the config differ when the value does. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\{" + WorkerPodLayout.CONFIG_PROVIDER + ":([0-9a-f]{32}):[^}]*}");

  /** A password within a JAAS config or a URL, which a message may quote by itself. */
  private static final Pattern INNER_PASSWORD =
      Pattern.compile(
          "(?i)(?:password|secret)=(?:\"((?:[^\"\\\\]|\\\\.)++)\"|([^\\s\"&;]+))|://[^/:@]*:([^/@]+)@");

  private final Path directory;
  private final SecretRedactor redactor;

  /** A running connector may still hold an earlier value. */
  private final Map<String, Set<String>> valuesRead = new ConcurrentHashMap<>();

  public ConnectorSecrets(Path directory, SecretRedactor redactor) {
    this.directory = directory;
    this.redactor = redactor;
  }

  /** The versions that the kubelet has delivered, one to a line. */
  public String versions() {
    File[] files =
        directory.toFile().listFiles((dir, name) -> name.endsWith(WorkerPodLayout.VERSION_SUFFIX));
    return Stream.ofNullable(files)
        .flatMap(Arrays::stream)
        .flatMap(file -> read(file.toPath()).stream())
        .map(version -> version.strip() + "\n")
        .sorted()
        .collect(Collectors.joining());
  }

  /** From now on, these are in no log and no message. */
  public void hide(List<String> values) {
    redactor.add(values);
    redactor.add(
        values.stream()
            .flatMap(value -> INNER_PASSWORD.matcher(value).results())
            .flatMap(found -> Stream.of(1, 2, 3).flatMap(i -> Stream.ofNullable(found.group(i))))
            .toList());
  }

  String redact(String text) {
    return redactor.redact(text);
  }

  /** Fills in the placeholders. One whose file has not arrived stays as it is. */
  String resolve(String value) {
    return PLACEHOLDER
        .matcher(value)
        .replaceAll(found -> Matcher.quoteReplacement(entry(found.group(1)).orElse(found.group())));
  }

  static boolean hasPlaceholder(String value) {
    return PLACEHOLDER.matcher(value).find();
  }

  /**
   * Puts placeholders back where a connector has copied a value into a task's config. Connect does
   * that only for a setting that keeps its name.
   */
  Map<String, String> withPlaceholders(Map<String, String> task, Map<String, String> connector) {
    Map<String, String> placeholders = placeholdersByValue(connector.values());
    if (placeholders.isEmpty()) {
      return task;
    }
    Pattern anyValue =
        Pattern.compile(
            placeholders.keySet().stream()
                .sorted((one, other) -> other.length() - one.length())
                .map(Pattern::quote)
                .collect(Collectors.joining("|")));
    Map<String, String> stored = new HashMap<>(task);
    stored.replaceAll(
        (key, value) ->
            value == null || value.equals(connector.get(key)) || key.equals("task.class")
                ? value
                : anyValue
                    .matcher(value)
                    .replaceAll(
                        found -> Matcher.quoteReplacement(placeholders.get(found.group()))));
    return stored;
  }

  private Map<String, String> placeholdersByValue(Collection<String> settings) {
    Map<String, String> placeholders = new HashMap<>();
    for (String setting : settings) {
      Matcher found = PLACEHOLDER.matcher(String.valueOf(setting));
      if (found.matches()) {
        entry(found.group(1));
        valuesRead.getOrDefault(found.group(1), Set.of()).stream()
            .filter(value -> value.length() >= SecretRedactor.SHORTEST)
            .forEach(value -> placeholders.put(value, setting));
      }
    }
    return placeholders;
  }

  private Optional<String> entry(String name) {
    Optional<String> value = read(directory.resolve(name));
    if (value.isPresent()) {
      Set<String> known = valuesRead.computeIfAbsent(name, any -> ConcurrentHashMap.newKeySet());
      if (!known.contains(value.get())) {
        hide(List.of(value.get()));
        known.add(value.get());
      }
    }
    return value;
  }

  static Optional<String> read(Path file) {
    try {
      return Optional.of(new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }
}

package dev.castellan.broker.launcher;

import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.PropertiesText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** What the kubelet puts into the pod, and what the launcher keeps for the pod's next container. */
final class PodFiles {
  private final Path root;
  private final String pod;
  private final String revision;
  private final Path kept;

  PodFiles(Path root, Map<String, String> environment) {
    this.root = root;
    pod = required(environment, PodLayout.POD_NAME_VARIABLE);
    revision = required(environment, PodLayout.REVISION_VARIABLE);
    kept = at(PodLayout.TMP_DIR).resolve("launcher");
  }

  Path volume() {
    return at(PodLayout.VOLUME_DIR);
  }

  Path logDir() {
    return at(PodLayout.LOG_DIR);
  }

  Path logging() {
    return at(PodLayout.SETTINGS_DIR).resolve(PodLayout.LOGGING);
  }

  /** It can change while the pod runs. */
  boolean hidesTopicNames() {
    return Files.exists(at(PodLayout.SETTINGS_DIR).resolve(PodLayout.HIDE_TOPIC_NAMES));
  }

  /**
   * The settings that this pod was made for. The ConfigMap may be behind the pod, or ahead of it: a
   * container that restarts during a roll gets what it had, so that a bad change reaches only the
   * pods that the operator chose.
   */
  Optional<NodeSettings> settings() {
    return mounted().or(this::keptSettings);
  }

  /** The values of spec.configFrom. */
  List<String> secretValues() {
    File[] files = at(PodLayout.SECRET_SETTINGS_DIR).toFile().listFiles();
    return Stream.ofNullable(files)
        .flatMap(Arrays::stream)
        .flatMap(file -> read(file.toPath()).stream())
        .toList();
  }

  Optional<String> rack() {
    return annotation(at(PodLayout.POD_DIR).resolve(PodLayout.RACK));
  }

  Optional<String> externalIp() {
    return annotation(at(PodLayout.ADDRESS_DIR).resolve(PodLayout.EXTERNAL_IP));
  }

  private static Optional<String> annotation(Path file) {
    return read(file).map(String::strip).filter(value -> !value.isEmpty());
  }

  /**
   * Keeps the settings for the pod's life, without the right to found, and returns the file that
   * holds Kafka's.
   */
  Path keep(NodeSettings settings) throws IOException {
    LauncherConfig launcherConfig = settings.launcher();
    Files.createDirectories(kept);
    replace(
        PodLayout.LAUNCHER_CONFIG,
        new LauncherConfig(
                launcherConfig.revision(),
                launcherConfig.clusterId(),
                launcherConfig.metadataVersion(),
                null,
                launcherConfig.needsRack())
            .toText());
    return replace(PodLayout.SHARED_SETTINGS, PropertiesText.write(settings.kafka()));
  }

  /**
   * A revoked right to found stays in the mounted ConfigMap until the kubelet refreshes it, so each
   * pod uses it once at most.
   */
  boolean hasFounded() {
    return Files.exists(kept.resolve("founded"));
  }

  void noteFounded() throws IOException {
    replace("founded", "");
  }

  /** Puts a message into the pod's status, where the operator reads it. */
  void writeTerminationMessage(String message) {
    try {
      Files.writeString(at("/dev/termination-log"), message);
    } catch (IOException unwritable) {
      LoggerFactory.getLogger(PodFiles.class)
          .warn("Could not write the termination message: {}", unwritable.toString());
    }
  }

  private Optional<NodeSettings> mounted() {
    Path directory = at(PodLayout.SETTINGS_DIR);
    Optional<String> launcherConfig = read(directory.resolve(PodLayout.LAUNCHER_CONFIG));
    Optional<String> shared = read(directory.resolve(PodLayout.SHARED_SETTINGS));
    Optional<String> own = read(directory.resolve(PodLayout.nodeSettings(pod)));
    // The kubelet may swap all the files between two reads.
    if (launcherConfig.isEmpty()
        || shared.isEmpty()
        || own.isEmpty()
        || !launcherConfig.equals(read(directory.resolve(PodLayout.LAUNCHER_CONFIG)))) {
      return Optional.empty();
    }
    return Optional.of(NodeSettings.parse(launcherConfig.get(), shared.get() + "\n" + own.get()))
        .filter(settings -> settings.launcher().revision().equals(revision));
  }

  private Optional<NodeSettings> keptSettings() {
    return read(kept.resolve(PodLayout.LAUNCHER_CONFIG))
        .flatMap(
            launcher ->
                read(kept.resolve(PodLayout.SHARED_SETTINGS))
                    .map(kafka -> NodeSettings.parse(launcher, kafka)));
  }

  private Path replace(String name, String text) throws IOException {
    return Files.move(
        Files.writeString(kept.resolve(name + ".new"), text),
        kept.resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private Path at(String absolute) {
    return root.resolve(absolute.substring(1));
  }

  private static Optional<String> read(Path file) {
    try {
      return Optional.of(Files.readString(file));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  private static String required(Map<String, String> environment, String name) {
    String value = environment.get(name);
    if (value == null) {
      throw new IllegalStateException(
          name
              + " is not set. This image runs in the pods that the Castellan operator makes; to use Kafka's tools, name one as the command.");
    }
    return value;
  }
}

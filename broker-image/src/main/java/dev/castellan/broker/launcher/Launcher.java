package dev.castellan.broker.launcher;

import dev.castellan.broker.metrics.MetricsServer;
import dev.castellan.broker.metrics.TrafficSampler;
import dev.castellan.broker.tls.InternalTls;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.log.SecretRedactor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts one Kafka node. Whatever it lacks it waits for, and says so, since a crash loop would only
 * add back-off.
 */
public final class Launcher {
  private static final Duration POLL = Duration.ofMillis(200);

  private final Logger log = LoggerFactory.getLogger(Launcher.class);
  private final PodFiles files;
  private final DataVolume volume;
  private final HealthServer health;

  private Launcher(PodFiles files, DataVolume volume, HealthServer health) {
    this.files = files;
    this.volume = volume;
    this.health = health;
  }

  /**
   * A pod gives no arguments. Elsewhere, give the directory that stands for its root, then a host,
   * and its ports for probes and for metrics.
   */
  public static void main(String[] arguments) {
    PodFiles files =
        new PodFiles(Path.of(arguments.length > 0 ? arguments[0] : "/"), System.getenv());
    // These must be set before anything logs or resolves a name.
    SecretRedactor secrets = new SecretRedactor(files.secretValues());
    System.setOut(secrets.redact(System.out));
    System.setErr(secrets.redact(System.err));
    System.setProperty("log4j2.configurationFile", files.logging().toString());
    System.setProperty("log4j2.shutdownHookEnabled", "false");
    // A peer's name follows its pod to a new address.
    Security.setProperty("networkaddress.cache.ttl", "3");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    // Kafka passes a PEM key through a key store that never leaves memory, and needs no slow
    // cipher.
    Security.setProperty("keystore.pkcs12.keyPbeIterationCount", "1");
    NodeLogFilter.install();
    try {
      DataVolume volume = new DataVolume(files.volume(), files.logDir());
      HealthServer health =
          HealthServer.serve(address(arguments, 2, PodLayout.HEALTH_PORT), volume);
      TrafficSampler traffic = new TrafficSampler(files::hidesTopicNames);
      MetricsServer.start(address(arguments, 3, PodLayout.METRICS_PORT), files.volume(), traffic);
      new Launcher(files, volume, health).run(traffic);
    } catch (VolumeRefusedException refused) {
      exit(files, PodLayout.EXIT_VOLUME_REFUSED, String.valueOf(refused.getMessage()), null);
    } catch (Exception | LinkageError failure) {
      exit(files, 1, secrets.redact("Kafka did not start: " + rootCause(failure)), failure);
    }
    System.exit(0);
  }

  private void run(TrafficSampler traffic) throws IOException, InterruptedException {
    NodeSettings settings =
        await(
            Phase.WAITING_FOR_SETTINGS,
            "the operator to write this node's settings",
            files::settings);
    if (settings.launcher().needsRack()) {
      settings =
          settings.with(
              "broker.rack",
              await(
                  Phase.WAITING_FOR_RACK,
                  "the operator to annotate this pod with its rack",
                  files::rack));
    }
    if (settings.needsExternalIp()) {
      settings =
          settings.withExternalIp(
              await(
                  Phase.WAITING_FOR_SETTINGS,
                  "the operator to annotate this pod with its Kubernetes node's ExternalIP",
                  files::externalIp));
    }
    await(
        Phase.DISK_FULL,
        "room on the volume, which is full",
        () -> Optional.of(volume).filter(DataVolume::hasRoom));
    Path settingsFile = files.keep(settings);
    boolean empty = !volume.holdsDataOf(settings.launcher().clusterId(), settings.nodeId());
    InternalTls.warmUp(settings.kafka());
    boolean founds = empty && settings.isFounder() && !files.hasFounded();
    if (empty) {
      format(settings, settingsFile, founds);
    }
    KafkaNode kafka = new KafkaNode(settings);
    if (empty && !founds) {
      // Until it finds a leader, a node that is no voter spins on a whole core.
      await(
          Phase.JOINING,
          "the quorum to be founded",
          new ControllerProbe(settings)::runningController);
    }
    health.enter(empty ? Phase.JOINING : Phase.STARTING);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  health.enter(Phase.STOPPING);
                  kafka.stop();
                },
                "shutdown"));
    kafka.start(traffic);
    health.running(kafka::serves);
    kafka.awaitStop();
  }

  private void format(NodeSettings settings, Path settingsFile, boolean founds)
      throws IOException, InterruptedException {
    if (settings.launcher().founder() == null || (settings.isFounder() && !founds)) {
      // Left unformatted, the volumes of a cluster that lost all its data say so, and can still be
      // swapped for restored ones.
      await(
          Phase.EMPTY_VOLUME,
          "a controller to copy the cluster from, since the volume is empty",
          new ControllerProbe(settings)::runningController);
    }
    log.info(
        founds
            ? "Founding the quorum of cluster {}"
            : "Formatting the empty volume to join cluster {}",
        settings.launcher().clusterId());
    volume.format(settingsFile, settings.launcher(), founds);
    if (founds) {
      files.noteFounded();
    }
  }

  private <T> T await(Phase phase, String what, Supplier<Optional<T>> condition)
      throws InterruptedException {
    Optional<T> found = condition.get();
    if (found.isEmpty()) {
      log.info("Waiting for {}", what);
      health.enter(phase);
    }
    while (found.isEmpty()) {
      Thread.sleep(POLL.toMillis());
      found = condition.get();
    }
    health.enter(Phase.STARTING);
    return found.get();
  }

  private static InetSocketAddress address(String[] arguments, int portIndex, int podPort) {
    return arguments.length > portIndex
        ? new InetSocketAddress(arguments[1], Integer.parseInt(arguments[portIndex]))
        : new InetSocketAddress(podPort);
  }

  private static void exit(PodFiles files, int code, String message, @Nullable Throwable cause) {
    LoggerFactory.getLogger(Launcher.class).error(message, cause);
    files.writeTerminationMessage(message.replace('\n', ' '));
    System.exit(code);
  }

  private static Throwable rootCause(Throwable failure) {
    return failure.getCause() == null ? failure : rootCause(failure.getCause());
  }
}

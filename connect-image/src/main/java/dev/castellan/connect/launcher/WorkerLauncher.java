package dev.castellan.connect.launcher;

import static dev.castellan.connect.guard.PodPaths.at;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.connect.guard.ConnectorSecrets;
import dev.castellan.connect.guard.GuardedConnect;
import dev.castellan.connect.plugin.TerminationMessage;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.ProbeServer;
import dev.castellan.core.launch.ProbeServer.Answer;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.log.SecretRedactor;
import dev.castellan.core.metrics.MetricsEndpoint;
import dev.castellan.core.metrics.MetricsScrape;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.connect.runtime.Connect;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.slf4j.LoggerFactory;

/** Starts one Kafka Connect worker. The working directory stands for the pod's root. */
public final class WorkerLauncher {
  private final SecretRedactor redactor;
  private final String[] arguments;
  private volatile BooleanSupplier ready = () -> false;

  private WorkerLauncher(SecretRedactor redactor, String[] arguments) {
    this.redactor = redactor;
    this.arguments = arguments;
  }

  /**
   * A pod gives no arguments. Elsewhere, give a host and its ports for REST, probes and metrics.
   */
  public static void main(String[] arguments) {
    // These must be set before anything logs, resolves a name or reads a config.
    SecretRedactor redactor = new SecretRedactor(List.of());
    System.setOut(redactor.redact(System.out));
    System.setErr(redactor.redact(System.err));
    System.setProperty("log4j2.configurationFile", "worker-log4j2.properties");
    System.setProperty("log4j2.shutdownHookEnabled", "false");
    System.setProperty(AbstractConfig.AUTOMATIC_CONFIG_PROVIDERS_PROPERTY, "none");
    // The names of brokers and workers follow their pods to new addresses.
    Security.setProperty("networkaddress.cache.ttl", "3");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    exitWithoutWaitingForTheHerder();
    try {
      new WorkerLauncher(redactor, arguments).run();
    } catch (Exception | LinkageError failure) {
      String message = redactor.redact("Kafka Connect did not start: " + causes(failure));
      LoggerFactory.getLogger(WorkerLauncher.class).error(message, failure);
      TerminationMessage.write(message);
      System.exit(1);
    }
    System.exit(0);
  }

  /**
   * After a fatal error, such as a revoked login, the herder exits from its own thread, and the
   * shutdown hook would wait 46 seconds for that thread to end.
   */
  private static void exitWithoutWaitingForTheHerder() {
    Thread main = Thread.currentThread();
    Exit.setExitProcedure(
        (code, message) -> {
          if (Thread.currentThread().equals(main)) {
            System.exit(code);
          }
          new Thread(() -> System.exit(code), "exit").start();
        });
  }

  private void run() throws IOException, GeneralSecurityException {
    ConnectorSecrets secrets = new ConnectorSecrets(at(WorkerPodLayout.SECRETS_DIR), redactor);
    ProbeServer.start(
        address(2, WorkerPodLayout.HEALTH_PORT),
        Map.of(
            WorkerPodLayout.LIVE_PATH, () -> new Answer(true, "live\n"),
            WorkerPodLayout.READY_PATH, this::readiness,
            WorkerPodLayout.SECRET_VERSIONS_PATH, () -> new Answer(true, secrets.versions())));
    MetricsEndpoint.start(
        address(3, WorkerPodLayout.METRICS_PORT), () -> MetricsScrape.of(WorkerMetrics.ALL));
    PropertiesText.read(variable(WorkerPodLayout.LOGGING_VARIABLE))
        .forEach(
            (logger, level) ->
                Configurator.setLevel(logger.equals("root") ? "" : logger, Level.valueOf(level)));

    WorkerCredentials credentials =
        WorkerCredentials.parse(new String(System.in.readAllBytes(), UTF_8));
    System.in.close();
    secrets.hide(credentials.secretValues());
    Map<String, String> settings =
        WorkerSettings.of(
            PropertiesText.read(variable(WorkerPodLayout.SETTINGS_VARIABLE)),
            credentials.client(),
            new RestListener(
                    address(1, WorkerPodLayout.REST_PORT),
                    variable(WorkerPodLayout.POD_NAME_VARIABLE)
                        + "."
                        + variable(WorkerPodLayout.DOMAIN_VARIABLE),
                    variable(WorkerPodLayout.REST_CERTIFICATE_VARIABLE),
                    variable(WorkerPodLayout.REST_CA_VARIABLE))
                .prepare(credentials.restKey(), at(WorkerPodLayout.PRIVATE_DIR)),
            at(WorkerPodLayout.PLUGINS_DIR));
    Connect<?> connect = new GuardedConnect(secrets, credentials.client()).startConnect(settings);
    ready = () -> connect.herder().isReady() && !connect.herderTask().isDone();
    connect.awaitStop();
  }

  private Answer readiness() {
    boolean joined = ready.getAsBoolean();
    return new Answer(joined, joined ? "ready\n" : "not in the group of workers\n");
  }

  private InetSocketAddress address(int portIndex, int podPort) {
    return arguments.length > portIndex
        ? new InetSocketAddress(arguments[0], Integer.parseInt(arguments[portIndex]))
        : new InetSocketAddress("0.0.0.0", podPort);
  }

  private static String variable(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new IllegalStateException(
          name + " is not set. This image runs in the pods of a Castellan KafkaConnect.");
    }
    return value;
  }

  /** Connect's own message says what it was doing, and the last cause why that failed. */
  private static String causes(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    return root == failure
        ? String.valueOf(failure.getMessage())
        : failure.getMessage() + " (" + ExceptionUtils.getMessage(root) + ")";
  }
}

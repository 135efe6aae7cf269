package dev.castellan.operator;

import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.WatchMonitor;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The operator's process: it serves its endpoints, waits for the lease, and works until it loses
 * it.
 */
public final class OperatorMain {
  private static final Logger LOG = LoggerFactory.getLogger(OperatorMain.class);

  private OperatorMain() {}

  public static void main(String[] arguments) {
    try {
      run(System.getenv());
    } catch (IOException | InterruptedException | RuntimeException failure) {
      LOG.error("The operator cannot run: {}", failure.getMessage(), failure);
    }
    System.exit(1);
  }

  private static void run(Map<String, String> environment)
      throws IOException, InterruptedException {
    // Pods come back with new addresses.
    java.security.Security.setProperty("networkaddress.cache.ttl", "2");
    java.security.Security.setProperty("networkaddress.cache.negative.ttl", "1");
    // A key store either never leaves memory or has a long random password, so none needs a slow
    // cipher. These are the fewest iterations that NIST recommends.
    for (String part : List.of("keyPbe", "certPbe", "mac")) {
      java.security.Security.setProperty("keystore.pkcs12." + part + "IterationCount", "1000");
    }
    OperatorSettings settings = OperatorSettings.from(environment);
    String name = environment.getOrDefault("CASTELLAN_NAME", "castellan");
    WatchMonitor watches = new WatchMonitor(Clock.systemUTC());
    // With HTTP/1.1, a request that times out takes its dead connection with it.
    // With the default retries, a call that a broken webhook fails would hold its thread for 19 s.
    KubernetesClient client =
        watches.newClient(
            new ConfigBuilder().withHttp2Disable(true).withRequestRetryBackoffLimit(3).build());
    watches.start();
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    new ProcessorMetrics().bindTo(meters);

    HealthEndpoints endpoints =
        new HealthEndpoints(
            new InetSocketAddress(
                Integer.parseInt(environment.getOrDefault("CASTELLAN_HTTP_PORT", "8080"))),
            meters);
    InformerFactory informers = new InformerFactory();
    LogLevelWatcher.follow(client, informers, settings.namespace(), name + "-logging");
    endpoints.watch(informers::stopped);
    endpoints.watch(watches::stalled);
    String identity = environment.getOrDefault("HOSTNAME", name) + "_" + UUID.randomUUID();
    LeaderElection election =
        new LeaderElection(client, settings.namespace(), name, identity, Clock.systemUTC());
    Gauge.builder("castellan.leader", election, contest -> contest.leading() ? 1 : 0)
        .description("1 on the replica that holds the lease")
        .register(meters);
    // A replica is ready once it could take over, so that an upgrade leaves no gap.
    InstallCheck.require(client);
    var controllers =
        new Controllers(client, settings, Clock.systemUTC(), meters, election, informers);
    endpoints.ready();

    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  controllers.close();
                  election.close();
                }));
    LOG.info(
        "Castellan {} waits for the lease {}/{}", settings.version(), settings.namespace(), name);
    // Another replica may already be acting, so nothing is wound down in an orderly way.
    election.await(
        () -> {
          LOG.error("Lost the lease; exiting so that only its new holder acts");
          Runtime.getRuntime().halt(1);
        });
    controllers.start();
    endpoints.watch(controllers::stoppedInformers);
    LOG.info(
        "Leading, for {}",
        settings.watched().isEmpty() ? "all namespaces" : new TreeSet<>(settings.watched()));
    WarmUp.run(client.getKubernetesSerialization());
    Thread.currentThread().join();
  }
}

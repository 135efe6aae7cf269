package dev.castellan.e2e.harness;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The operator, installed by its chart before a suite's first test. */
public final class Castellan {
  public static final String NAMESPACE = "castellan";

  public static final String REGISTRY =
      System.getenv().getOrDefault("CASTELLAN_REGISTRY", "localhost/castellan");

  /** The operator is told how long the cluster under test really caches names. */
  public static final int DNS_CACHE_SECONDS =
      Integer.parseInt(System.getenv().getOrDefault("LOOPBACK_DNS_CACHE_SECONDS", "30"));

  /** Tests scrape from the pods' own machine, and look for topics and groups by name. */
  private static final String SCRAPERS = "[{\"ipBlock\": {\"cidr\": \"127.0.0.0/8\"}}]";

  private static boolean installed;

  private Castellan() {}

  static synchronized void installOnce() {
    if (!installed) {
      install();
    }
  }

  /**
   * Installs or upgrades the release. Values that the arguments do not set go back to the chart's.
   */
  public static synchronized void install(String... helmArguments) {
    Kubernetes.namespace(NAMESPACE, Map.of());
    Command.run(
        Command.words(
            List.of(
                "helm",
                "upgrade",
                "--install",
                "castellan",
                "helm/castellan",
                "--namespace",
                NAMESPACE,
                "--reset-values",
                "--force-conflicts",
                "--set",
                "image.registry=" + REGISTRY + ",dnsCacheSeconds=" + DNS_CACHE_SECONDS,
                "--set-json",
                "metricsAllowFrom=" + SCRAPERS,
                "--wait"),
            helmArguments));
    installed = true;
  }

  public static synchronized void uninstall() {
    Command.run("helm", "uninstall", "castellan", "--namespace", NAMESPACE, "--wait");
    Wait.until("the operator to go").until(() -> pods().isEmpty());
    installed = false;
  }

  public static List<Pod> pods() {
    return Kubernetes.CLIENT
        .pods()
        .inNamespace(NAMESPACE)
        .withLabel("app.kubernetes.io/name", "castellan")
        .list()
        .getItems();
  }

  /** Stops the operator in order, and waits until it is gone. */
  public static void stop() {
    scale(0);
    Wait.until("the operator to stop").until(() -> pods().isEmpty());
  }

  /** Starts a stopped operator, and waits until it leads. */
  public static void start() {
    scale(1);
    Wait.until("the operator to lead")
        .until(() -> pods().stream().anyMatch(Readiness::isPodReady) && log().contains("Leading"));
  }

  public static void restart() {
    stop();
    start();
  }

  /**
   * Kills the operator with SIGKILL and starts another. The dead one's lease is deleted, to save
   * the wait for it to expire.
   */
  public static void crash() {
    pods().forEach(Pods::kill);
    stop();
    Kubernetes.CLIENT.leases().inNamespace(NAMESPACE).withName("castellan").delete();
    start();
  }

  public static String log() {
    return pods().stream()
        .map(pod -> Pods.log(NAMESPACE, pod.getMetadata().getName()))
        .collect(Collectors.joining());
  }

  public static void scale(int replicas) {
    Kubernetes.patch(
        Deployment.class, NAMESPACE, "castellan", "spec: {replicas: " + replicas + "}");
  }
}

package dev.castellan.core.connect.pod;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.connect.ConnectNames;
import java.util.List;

/** Where things are in a Connect worker's pod. */
public final class WorkerPodLayout {
  /** In the image: the jars of Kafka Connect, and Castellan's own. */
  public static final String APP_DIR = "/opt/connect";

  /** Has a directory for each plugin. */
  public static final String PLUGINS_DIR = "/var/lib/connect/plugins";

  /** Holds the REST API's key store, whose password is only in memory. */
  public static final String PRIVATE_DIR = "/var/lib/connect/private";

  /** A copy of the JRE, with which a plugin's image copies its own jars. */
  public static final String TOOLS_DIR = "/castellan-tools";

  /** The values of the connectors' configFrom: a file ENTRY, and ENTRY.version beside it. */
  public static final String SECRETS_DIR = "/etc/castellan-connect/secrets";

  public static final String VERSION_SUFFIX = ".version";

  /** An optional ConfigMap, which is read again whenever it changes. */
  public static final String CLUSTER_DIR = "/etc/castellan-connect/cluster";

  /** In that ConfigMap: the topics that no connector may bring back, one to a line. */
  public static final String DELETED_TOPICS = "deleted-topics";

  /** The name in a placeholder, as in <code>${castellan:ENTRY:VERSION}</code>. */
  public static final String CONFIG_PROVIDER = "castellan";

  /** In the workers' Secret: bootstrap.servers and the login, with any PEM text inline. */
  public static final String CLIENT_PROPERTIES = "client.properties";

  public static final String POD_NAME_VARIABLE = "CASTELLAN_POD";

  /** The pod's name, a dot and this are where the other workers reach it. */
  public static final String DOMAIN_VARIABLE = "CASTELLAN_DOMAIN";

  /** Properties. They are part of the pod, so a container restarts on what it was made for. */
  public static final String SETTINGS_VARIABLE = "CASTELLAN_WORKER_SETTINGS";

  /** Properties: the level of each logger, and of {@code root}. */
  public static final String LOGGING_VARIABLE = "CASTELLAN_LOG_LEVELS";

  public static final String REST_CERTIFICATE_VARIABLE = "CASTELLAN_REST_CERTIFICATE";
  public static final String REST_CA_VARIABLE = "CASTELLAN_REST_CA";

  // The image's entrypoint moves these two to standard input, so no file shows them, even in /proc.
  public static final String REST_KEY_VARIABLE = "CASTELLAN_REST_KEY";
  public static final String CLIENT_VARIABLE = "CASTELLAN_KAFKA_CLIENT";

  // The compiler copies these constants, so the image needs no resource types.
  public static final int REST_PORT = ConnectNames.REST_PORT;
  public static final int HEALTH_PORT = ClusterNames.HEALTH_PORT;
  public static final int METRICS_PORT = ClusterNames.METRICS_PORT;

  public static final String LIVE_PATH = "/live";
  public static final String READY_PATH = "/ready";

  /** On the health port: the content of each version file, one to a line. */
  public static final String SECRET_VERSIONS_PATH = "/secret-versions";

  /** An init container's name is this and its plugin's. */
  public static final String PLUGIN_CONTAINER_PREFIX = "plugin-";

  /** The exit code of an init container that could not install its plugin. */
  public static final int EXIT_PLUGIN_FAILED = 65;

  /** Below {@link #TOOLS_DIR}. The JVM finds its home from the path of the running program. */
  public static final String TOOLS_LOADER = "jre/bin/loader";

  private static final String INSTALLER = "dev.castellan.connect.plugin.PluginInstaller";
  private static final List<String> SMALL_JVM =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx64m");

  private WorkerPodLayout() {}

  /** In the connect image: downloads, checks and unpacks an archive. */
  public static List<String> downloadCommand(String name, String url, String sha256) {
    // Kubernetes would expand $(NAME).
    return inConnectImage("download", name, PLUGINS_DIR, url.replace("$", "%24"), sha256);
  }

  /** In the connect image: fills {@link #TOOLS_DIR}. */
  public static List<String> toolsCommand() {
    return inConnectImage("tools", TOOLS_DIR);
  }

  /** In a plugin's image, which needs no program of its own: copies the jars below a path. */
  public static List<String> copyCommand(String name, String path) {
    return installer(
        List.of(
            TOOLS_DIR + "/" + TOOLS_LOADER,
            "--library-path",
            TOOLS_DIR + "/lib",
            TOOLS_DIR + "/jre/bin/java"),
        TOOLS_DIR + "/classpath/*",
        "copy",
        name,
        PLUGINS_DIR,
        path);
  }

  private static List<String> inConnectImage(String... arguments) {
    return installer(List.of("java"), APP_DIR + "/classpath/*:" + APP_DIR + "/libs/*", arguments);
  }

  private static List<String> installer(List<String> java, String classPath, String... arguments) {
    return List.of(java, SMALL_JVM, List.of("-cp", classPath, INSTALLER), List.of(arguments))
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}

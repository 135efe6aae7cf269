package dev.castellan.core.launch;

import dev.castellan.crds.cluster.ClusterNames;

/** Where things are in a Kafka pod. */
public final class PodLayout {
  /** The pool's ConfigMap. */
  public static final String SETTINGS_DIR = "/etc/castellan";

  /** In the ConfigMap: the broker settings that the pool's nodes share. */
  public static final String SHARED_SETTINGS = "server.properties";

  /** In the ConfigMap: the {@link LauncherConfig}. */
  public static final String LAUNCHER_CONFIG = "launcher.properties";

  /** In the ConfigMap: the log levels, which Log4j reloads by itself. */
  public static final String LOGGING = "log4j2.properties";

  /** In the ConfigMap for as long as the metrics must name no topics. */
  public static final String HIDE_TOPIC_NAMES = "hide-topic-names";

  /** In the ConfigMap: the {@link ToolAddresses}. */
  public static final String TOOL_ADDRESSES = "tools.properties";

  /** In the ConfigMap: the client settings with which Kafka's tools are the administrator. */
  public static final String ADMIN_SETTINGS = "admin.properties";

  /** In the nodes' Secret: the administrator's key and certificate chain. */
  public static final String ADMIN_KEY = "admin.pem";

  /** The downward API's volume. */
  public static final String POD_DIR = "/etc/castellan-pod";

  /** In the downward API's volume: empty until the operator has annotated the pod. */
  public static final String RACK = "rack";

  /** A further volume of the downward API, where a listener advertises an ExternalIP. */
  public static final String ADDRESS_DIR = "/etc/castellan-address";

  /** In that volume: empty until the operator has annotated the pod. */
  public static final String EXTERNAL_IP = "external-ip";

  /** In {@code advertised.listeners}: the host that the launcher replaces with that file's. */
  public static final String EXTERNAL_IP_HOST = "${node:ExternalIP}";

  /** The values of spec.configFrom, each in a file named like its setting. */
  public static final String SECRET_SETTINGS_DIR = "/etc/castellan-config";

  public static final String VOLUME_DIR = "/var/lib/kafka";

  /** Below the volume's root, because Kafka refuses a directory that holds {@code lost+found}. */
  public static final String LOG_DIR = VOLUME_DIR + "/data";

  /** Lives as long as the pod. The compression codecs unpack their native libraries here too. */
  public static final String TMP_DIR = "/tmp";

  public static final String POD_NAME_VARIABLE = "CASTELLAN_POD";

  /** The {@link LauncherConfig#revision} that the pod was made for. */
  public static final String REVISION_VARIABLE = "CASTELLAN_SETTINGS_REVISION";

  // The compiler copies these constants, so the broker image needs no resource types.
  public static final int HEALTH_PORT = ClusterNames.HEALTH_PORT;
  public static final int METRICS_PORT = ClusterNames.METRICS_PORT;

  public static final String LIVE_PATH = "/live";
  public static final String READY_PATH = "/ready";

  /** Serves a {@link NodeReport}. */
  public static final String REPORT_PATH = "/report";

  /** The launcher's exit code for a volume that is not this node's. */
  public static final int EXIT_VOLUME_REFUSED = 78;

  private PodLayout() {}

  /** In the ConfigMap: the broker settings of one node, laid over the shared ones. */
  public static String nodeSettings(String pod) {
    return "node." + pod + ".properties";
  }
}

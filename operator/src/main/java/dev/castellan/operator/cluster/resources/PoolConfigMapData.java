package dev.castellan.operator.cluster.resources;

import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.launch.ToolAddresses;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files in a pool's ConfigMap.
 *
 * @param revision changes exactly when the pool's nodes must restart to get their settings
 */
record PoolConfigMapData(String revision, Map<String, String> files) {
  /** Kafka's default for the log cleaner's buffer, which would take much of a small heap. */
  private static final long CLEANER_BUFFER = 128L << 20;

  private static final int CLEANER_SHARE_OF_HEAP = 8;

  private static final Map<String, String> QUIET_LOGGERS =
      Map.ofEntries(
          Map.entry("state.change.logger", "WARN"),
          // Thousands of lines of settings at each start.
          Map.entry("org.apache.kafka.common.config.AbstractConfig", "WARN"),
          Map.entry("kafka.request.logger", "WARN"),
          Map.entry("kafka.network.RequestChannel$", "WARN"),
          // A line for each of the guard's markers.
          Map.entry("org.apache.kafka.controller.AclControlManager", "WARN"),
          // Two lines a second for each auto-creation that the guard refuses.
          Map.entry("org.apache.kafka.server.DefaultAutoTopicCreationManager", "ERROR"));

  /** It names the files, so that a tool reads them as they are when it starts. */
  private static final Map<String, String> ADMIN_SETTINGS =
      Map.of(
          "security.protocol", "SSL",
          "ssl.keystore.type", "PEM",
          "ssl.keystore.location", ListenerSettings.TLS_DIRECTORY + "/" + PodLayout.ADMIN_KEY,
          "ssl.truststore.type", "PEM",
          "ssl.truststore.location",
              ListenerSettings.TLS_DIRECTORY + "/" + ListenerSettings.TRUST_FILE);

  static PoolConfigMapData of(
      ClusterPlan plan,
      PoolPlan pool,
      NodeConnectionConfig access,
      KafkaClusterSpec spec,
      boolean needsRack,
      long heapBytes) {
    Map<String, String> shared = new TreeMap<>();
    shared.put(
        "log.cleaner.dedupe.buffer.size",
        Long.toString(Math.min(CLEANER_BUFFER, heapBytes / CLEANER_SHARE_OF_HEAP)));
    // A gone pod's address swallows packets, and Kafka would try it for 10 to 30 seconds.
    shared.put("socket.connection.setup.timeout.ms", "2000");
    shared.put("socket.connection.setup.timeout.max.ms", "8000");
    shared.putAll(plan.settings().atStart());
    shared.putAll(access.settings());
    shared.put(
        "process.roles",
        pool.persisted().roles().stream()
            .map(role -> role.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(",")));
    shared.put("log.dirs", PodLayout.LOG_DIR);
    PersistedClusterState persisted = plan.persisted();
    String revision =
        Digest.of(
            String.join(
                "\n",
                PropertiesText.write(shared),
                access.restartToken(),
                persisted.clusterId(),
                Boolean.toString(needsRack)));

    // What follows changes as nodes come and go, and must restart nothing.
    shared.put("controller.quorum.bootstrap.servers", quorum(plan));
    Map<String, String> files = new TreeMap<>();
    files.put(PodLayout.SHARED_SETTINGS, PropertiesText.write(shared));
    files.put(
        PodLayout.LAUNCHER_CONFIG,
        new LauncherConfig(
                revision,
                persisted.clusterId(),
                persisted.metadataVersion(),
                persisted.founder(),
                needsRack)
            .toText());
    files.put(PodLayout.LOGGING, logging(plan.logging()));
    // The metrics port has no login, and a tenant must not learn of the others' topics there.
    if (spec.hasTenants() && spec.metricsAllowFrom() == null) {
      files.put(PodLayout.HIDE_TOPIC_NAMES, "Until spec.metricsAllowFrom is set.\n");
    }
    files.put(PodLayout.ADMIN_SETTINGS, PropertiesText.write(ADMIN_SETTINGS));
    files.put(
        PodLayout.TOOL_ADDRESSES,
        new ToolAddresses(
                plan.names().cluster(),
                plan.names().bootstrapHost() + ":" + ClusterNames.INTERNAL_PORT,
                onControllerPort(controllerHosts(plan)))
            .toText());
    for (ClusterNode node : pool.nodes(plan.names())) {
      Map<String, String> listeners = access.nodeSettings().get(node.id());
      if (listeners != null) {
        Map<String, String> own = new TreeMap<>(listeners);
        own.put("node.id", Integer.toString(node.id()));
        files.put(PodLayout.nodeSettings(node.pod()), PropertiesText.write(own));
      }
    }
    return new PoolConfigMapData(revision, files);
  }

  /**
   * Ends with the name that stands for every pod, through which a node finds the controllers that
   * came after it started.
   */
  private static String quorum(ClusterPlan plan) {
    return onControllerPort(
        Stream.concat(controllerHosts(plan), Stream.of(plan.names().headlessHost())));
  }

  private static Stream<String> controllerHosts(ClusterPlan plan) {
    return plan.nodes().stream()
        .filter(ClusterNode::controller)
        .map(node -> plan.names().podHost(node.pod()));
  }

  private static String onControllerPort(Stream<String> hosts) {
    return hosts
        .map(host -> host + ":" + ClusterNames.CONTROLLER_PORT)
        .collect(Collectors.joining(","));
  }

  private static String logging(Map<String, String> levels) {
    Map<String, String> config = new TreeMap<>();
    config.put("monitorInterval", "2");
    config.put("appender.out.type", "Console");
    config.put("appender.out.name", "out");
    config.put("appender.out.layout.type", "PatternLayout");
    config.put("appender.out.layout.pattern", "%d{ISO8601} %-5p %m (%c)%n");
    config.put("rootLogger.level", levels.getOrDefault("root", "INFO"));
    config.put("rootLogger.appenderRef.out.ref", "out");
    Map<String, String> loggers = new TreeMap<>(QUIET_LOGGERS);
    loggers.putAll(levels);
    loggers.remove("root");
    int number = 0;
    for (Map.Entry<String, String> logger : loggers.entrySet()) {
      config.put("logger.l" + number + ".name", logger.getKey());
      config.put("logger.l" + number + ".level", logger.getValue());
      number++;
    }
    return PropertiesText.write(config);
  }
}

package dev.castellan.operator.testing;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.access.Address;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.access.ClusterAccessProvisioner;
import dev.castellan.operator.cluster.access.ClusterAccessReconciler;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.DynamicVoters;

/**
 * Two real nodes on loopback that run on the settings and TLS files that the operator makes for
 * pods. Only hosts, ports and the directory are replaced. Node 0 is also the controller.
 */
public final class SecureKafka implements ClusterEndpoints, AutoCloseable {
  public static final List<ClusterNode> NODES =
      List.of(
          new ClusterNode(
              0, "nodes", "main-nodes-0", List.of(Pool.Role.CONTROLLER, Pool.Role.BROKER)),
          new ClusterNode(1, "nodes", "main-nodes-1", List.of(Pool.Role.BROKER)));
  private static final Pattern ADDRESS = Pattern.compile("://[^:,]*:(\\d+)");

  private final Map<String, Integer> ports = new ConcurrentHashMap<>();
  private final Map<Integer, Map<String, String>> settings = new HashMap<>();
  private final Map<Integer, KafkaRaftServer> servers = new ConcurrentHashMap<>();
  private final Map<Integer, Map<String, String>> mounted = new HashMap<>();
  private final Kube kube;
  private final Path root;
  private final ClusterAccessProvisioner access;
  private final SecretKafkaConnections connections;

  /** Starts the KafkaCluster kafka/main, which must exist. */
  public SecureKafka(Kube kube) throws Exception {
    this.kube = kube;
    root = Files.createTempDirectory("castellan-secure");
    access =
        new ClusterAccessReconciler(
            kube.client(),
            kube.events(),
            kube.clusters(),
            kube.meters(),
            kube.clock(),
            kube.settings().namespace(),
            this);
    connections = TestWiring.connections(kube, this);
    NodeConnectionConfig rendered = reconcile();
    String clusterId = Uuid.randomUuid().toString();
    for (ClusterNode node : NODES) {
      settings.put(node.id(), settings(node, rendered));
      String data = root.resolve("data-" + node.id()).toString();
      Formatter formatter =
          new Formatter()
              .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
              .setNodeId(node.id())
              .setClusterId(clusterId)
              .addDirectory(data)
              .setMetadataLogDirectory(data)
              .setControllerListenerName("CONTROLLER")
              .setHasDynamicQuorum(true);
      if (node.controller()) {
        formatter.setInitialControllers(
            DynamicVoters.parse("0@" + controllers(cluster()) + ":" + Uuid.randomUuid()));
      }
      formatter.run();
      start(node.id());
    }
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> admin().describeCluster().nodes().get().size() == NODES.size());
  }

  public KafkaCluster cluster() {
    return kube.client()
        .resources(KafkaCluster.class)
        .inNamespace("kafka")
        .withName("main")
        .require();
  }

  public ClusterAccessProvisioner access() {
    return access;
  }

  public SecretKafkaConnections connections() {
    return connections;
  }

  /** Also reaches the nodes' guards, which listen on ports of their own. */
  public KafkaConnections connectionsWithGuards() {
    return new KafkaConnections() {
      @Override
      public Admin admin(KafkaCluster cluster) {
        return connections.admin(cluster);
      }

      @Override
      public Admin controllerAdmin(KafkaCluster cluster) {
        return connections.controllerAdmin(cluster);
      }

      @Override
      public Map<String, ?> securitySettings(KafkaCluster cluster) {
        return connections.securitySettings(cluster);
      }

      @Override
      public HttpClient guardClient(KafkaCluster cluster) {
        return connections.guardClient(cluster);
      }

      @Override
      public URI guardUri(KafkaCluster cluster, String brokerHost, int nodeId) {
        return URI.create("https://" + address(nodeId, ClusterNames.GUARD_PORT) + "/");
      }
    };
  }

  public Admin admin() {
    return connections.admin(cluster());
  }

  /**
   * What the cluster feature and the kubelet would do: one pass, the files mounted, the listeners
   * in status.
   */
  public NodeConnectionConfig reconcile() throws IOException {
    KafkaCluster cluster = cluster();
    NodeConnectionConfig rendered = access.ensure(cluster, ClientAccess.of(cluster.spec()), NODES);
    for (ClusterNode node : NODES) {
      mount(node.id());
    }
    List<ListenerAddress> listeners =
        rendered.listeners().stream()
            .map(
                listener ->
                    new ListenerAddress(
                        listener.name(),
                        address(
                            0,
                            Integer.parseInt(listener.bootstrapServers().replaceFirst(".*:", ""))),
                        listener.caSecret()))
            .toList();
    KafkaClusterStatus status =
        Serialization.unmarshal(
            Serialization.asJson(Map.of("listeners", listeners)), KafkaClusterStatus.class);
    kube.status().write(cluster, WritePriority.URGENT, status);
    return rendered;
  }

  /** Gives one node the Secret's files all at once, by swapping a link as the kubelet does. */
  public void mount(int nodeId) throws IOException {
    Map<String, String> files = secret("main-node-tls");
    if (!files.equals(mounted.put(nodeId, files))) {
      Path version = Files.createTempDirectory(root, "version");
      for (Map.Entry<String, String> file : files.entrySet()) {
        Files.writeString(version.resolve(file.getKey()), file.getValue());
      }
      Files.move(
          Files.createSymbolicLink(root.resolve("next"), version),
          root.resolve("tls-" + nodeId),
          StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** The text of a Secret in the cluster's namespace. */
  public Map<String, String> secret(String name) {
    return Secrets.text(kube.client().secrets().inNamespace("kafka").withName(name).get());
  }

  /** Where a port of the spec is found on one node. */
  public String address(int nodeId, int port) {
    return "localhost:" + port(nodeId, port);
  }

  public void restart(int nodeId) {
    stop(nodeId);
    start(nodeId);
  }

  @Override
  public String brokers(KafkaCluster cluster) {
    return address(0, ClusterNames.INTERNAL_PORT);
  }

  @Override
  public String controllers(KafkaCluster cluster) {
    return address(0, ClusterNames.CONTROLLER_PORT);
  }

  @Override
  public Address pod(KafkaCluster cluster, String pod, int port) {
    return new Address("localhost", port(Integer.parseInt(pod.replaceFirst(".*-", "")), port));
  }

  @Override
  public void close() throws IOException {
    connections.close();
    stop(1);
    stop(0);
    Utils.delete(root.toFile());
  }

  private int port(int nodeId, int port) {
    return ports.computeIfAbsent(nodeId + ":" + port, unused -> FreePorts.next());
  }

  private Map<String, String> settings(ClusterNode node, NodeConnectionConfig rendered) {
    Map<String, String> all = new HashMap<>(rendered.settings());
    all.replaceAll(
        (key, value) ->
            value.replace(
                ListenerSettings.TLS_DIRECTORY, root.resolve("tls-" + node.id()).toString()));
    rendered
        .nodeSettings()
        .get(node.id())
        .forEach(
            (key, value) ->
                all.put(
                    key,
                    ADDRESS
                        .matcher(value)
                        .replaceAll(
                            found ->
                                "://" + address(node.id(), Integer.parseInt(found.group(1))))));
    all.put("castellan.guard.port", Integer.toString(port(node.id(), ClusterNames.GUARD_PORT)));
    all.put("node.id", Integer.toString(node.id()));
    all.put("process.roles", node.controller() ? "broker,controller" : "broker");
    all.put("controller.quorum.bootstrap.servers", controllers(cluster()));
    all.put("log.dirs", root.resolve("data-" + node.id()).toString());
    all.putAll(
        Map.of(
            "offsets.topic.replication.factor",
            "1",
            "offsets.topic.num.partitions",
            "1",
            "group.initial.rebalance.delay.ms",
            "0",
            "num.network.threads",
            "1",
            "num.io.threads",
            "2",
            "log.cleaner.dedupe.buffer.size",
            "2097152",
            "auto.create.topics.enable",
            "false",
            "broker.heartbeat.interval.ms",
            "500"));
    return all;
  }

  private void start(int nodeId) {
    KafkaRaftServer server =
        new KafkaRaftServer(new KafkaConfig(settings.get(nodeId), false), Time.SYSTEM);
    server.startup();
    servers.put(nodeId, server);
  }

  private void stop(int nodeId) {
    KafkaRaftServer server = servers.remove(nodeId);
    server.shutdown();
    server.awaitShutdown();
  }
}

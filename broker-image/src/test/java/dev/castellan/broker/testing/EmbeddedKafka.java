package dev.castellan.broker.testing;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.metrics.TrafficSampler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.server.common.MetadataVersion;
import org.awaitility.core.ConditionFactory;

/**
 * Real KRaft nodes in this JVM, on loopback, with the guard. Brokers are numbered from 0.
 *
 * <p>As in production, the listeners CONTROLLER and INTERNAL are Castellan's own, and a connection
 * to them counts as the operator. The listener CLIENT is for anyone else. All are plaintext.
 */
public final class EmbeddedKafka implements AutoCloseable {
  /** The id of the node that {@link Builder#dedicatedController()} adds. */
  public static final int DEDICATED_CONTROLLER = 100;

  private final String clusterId = Uuid.randomUuid().toString();
  private final Map<Integer, EmbeddedNode> nodes = new TreeMap<>();
  private final Path root;
  private final Admin admin;
  private final Admin clientAdmin;

  /** One node with the guard. */
  public static EmbeddedKafka start() {
    return builder().start();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** What to start. By default the first three brokers are also the controllers. */
  public static final class Builder {
    private final Map<String, String> settings = new HashMap<>();
    private IntFunction<Map<String, String>> nodeSettings = id -> Map.of();
    private IntFunction<List<String>> extraListeners = id -> List.of();
    private List<String> racks = List.of();
    private int brokers = 1;
    private boolean guard = true;
    private boolean dedicatedController;
    private MetadataVersion metadataVersion = MetadataVersion.latestProduction();
    private boolean oneVoter;

    public Builder nodes(int count) {
      brokers = count;
      return this;
    }

    /** One extra node is the only controller, so that any broker can be stopped. */
    public Builder dedicatedController() {
      dedicatedController = true;
      return this;
    }

    /** Node 0 founds the quorum alone, and the other controllers start without a vote. */
    public Builder oneVoter() {
      oneVoter = true;
      return this;
    }

    /** Kafka as someone else would run it, with no authorizer. */
    public Builder withoutGuard() {
      guard = false;
      return this;
    }

    /** Formats the nodes as an earlier release would have, such as "4.3". */
    public Builder metadataVersion(String release) {
      metadataVersion = MetadataVersion.fromVersionString(release, false);
      return this;
    }

    /** The rack of each broker, in order. */
    public Builder racks(String... names) {
      racks = List.of(names);
      return this;
    }

    public Builder setting(String key, String value) {
      settings.put(key, value);
      return this;
    }

    public Builder settings(Map<String, String> more) {
      settings.putAll(more);
      return this;
    }

    /** Settings by node id, laid over all others. */
    public Builder nodeSettings(IntFunction<Map<String, String>> byNode) {
      nodeSettings = byNode;
      return this;
    }

    /**
     * Further listeners by node id, as NAME://host:port. Their protocols must be given as a
     * setting.
     */
    public Builder extraListeners(IntFunction<List<String>> byNode) {
      extraListeners = byNode;
      return this;
    }

    /** Returns once every broker serves. */
    public EmbeddedKafka start() {
      try {
        return new EmbeddedKafka(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private EmbeddedKafka(Builder plan) throws IOException {
    root = Files.createTempDirectory("castellan-kafka");
    for (int id = 0; id < plan.brokers; id++) {
      nodes.put(id, new EmbeddedNode(id, true, !plan.dedicatedController && id < 3, root));
    }
    if (plan.dedicatedController) {
      nodes.put(DEDICATED_CONTROLLER, new EmbeddedNode(DEDICATED_CONTROLLER, false, true, root));
    }
    String voters = plan.oneVoter ? nodes.get(0).voter() : join(true, EmbeddedNode::voter);
    for (EmbeddedNode node : nodes.values()) {
      node.configure(controllerBootstrapServers(), Math.min(3, plan.brokers), plan.guard);
      if (node.id < plan.racks.size()) {
        node.settings.put("broker.rack", plan.racks.get(node.id));
      }
      plan.extraListeners
          .apply(node.id)
          .forEach(listener -> node.settings.merge("listeners", "," + listener, String::concat));
      node.settings.putAll(plan.settings);
      node.settings.putAll(plan.nodeSettings.apply(node.id));
      node.format(
          clusterId,
          node.controller && voters.contains(node.voter()) ? voters : null,
          plan.metadataVersion);
    }
    inParallel(EmbeddedNode::start);
    admin = Admin.create(Map.of("bootstrap.servers", internalBootstrapServers()));
    clientAdmin = Admin.create(Map.of("bootstrap.servers", bootstrapServers()));
    brokerIds().forEach(id -> awaitListed(id, true));
  }

  public String clusterId() {
    return clusterId;
  }

  public List<Integer> brokerIds() {
    return nodes.values().stream().filter(node -> node.broker).map(node -> node.id).toList();
  }

  /** The CLIENT listener, where applications connect. */
  public String bootstrapServers() {
    return join(false, node -> EmbeddedNode.address(node.clientPort));
  }

  /** The INTERNAL listener, where the operator connects. */
  public String internalBootstrapServers() {
    return join(false, node -> EmbeddedNode.address(node.internalPort));
  }

  /** The CONTROLLER listener, for {@code bootstrap.controllers}. */
  public String controllerBootstrapServers() {
    return join(true, node -> EmbeddedNode.address(node.controllerPort));
  }

  /** A shared client with the operator's rights. Do not close it. */
  public Admin admin() {
    return admin;
  }

  /** A shared client with an application's rights. Do not close it. */
  public Admin clientAdmin() {
    return clientAdmin;
  }

  /** Where the node's guard serves plain HTTP on 127.0.0.1. */
  public int guardPort(int nodeId) {
    return nodes.get(nodeId).guardPort;
  }

  /** The nodes of one JVM share Kafka's meters, so with several each counts all of the reads. */
  public TrafficSampler traffic(int nodeId) {
    return nodes.get(nodeId).traffic;
  }

  public Path dataDir(int nodeId) {
    return nodes.get(nodeId).dataDir;
  }

  /**
   * Returns once every running broker shows all that the controller has acknowledged so far. Until
   * then, a reading may miss a write, even one that another reading has shown.
   */
  public void awaitMetadata() {
    ConditionFactory promptly =
        await()
            .atMost(Duration.ofMinutes(2))
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(10))
            .pollInSameThread();
    // A new leader of the quorum has no high watermark at first.
    long end =
        promptly
            .ignoreExceptions()
            .until(
                () -> admin.describeMetadataQuorum().quorumInfo().get().highWatermark(),
                known -> known > 0);
    promptly.until(() -> nodes.values().stream().allMatch(node -> node.hasApplied(end)));
  }

  /** Shuts a node down cleanly. Its data and ports stay for {@link #start(int)}. */
  public void stop(int nodeId) {
    nodes.get(nodeId).stop();
    if (nodes.get(nodeId).broker && serves()) {
      awaitListed(nodeId, false);
    }
  }

  public void start(int nodeId) {
    nodes.get(nodeId).start();
    if (nodes.get(nodeId).broker) {
      awaitListed(nodeId, true);
    }
  }

  /** Gives a stopped node an empty volume, formatted to join the quorum. */
  public void loseVolume(int nodeId) throws IOException {
    Utils.delete(dataDir(nodeId).toFile());
    nodes.get(nodeId).format(clusterId, null, MetadataVersion.latestProduction());
  }

  /** Stops every node, then starts them all. */
  public void restartAll() {
    stopAll();
    inParallel(EmbeddedNode::start);
    brokerIds().forEach(id -> awaitListed(id, true));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    clientAdmin.close(Duration.ZERO);
    stopAll();
    try {
      Utils.delete(root.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Brokers go first, since one that finds no quorum waits five minutes for it. */
  private void stopAll() {
    inParallel(EmbeddedNode::stopBroker);
    inParallel(EmbeddedNode::stop);
  }

  private boolean serves() {
    List<EmbeddedNode> voters = nodes.values().stream().filter(node -> node.controller).toList();
    return voters.stream().filter(EmbeddedNode::running).count() * 2 > voters.size()
        && nodes.values().stream().anyMatch(node -> node.broker && node.running());
  }

  private void awaitListed(int nodeId, boolean listed) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(
            () ->
                admin.describeCluster().nodes().get().stream()
                        .map(Node::id)
                        .toList()
                        .contains(nodeId)
                    == listed);
  }

  private void inParallel(Consumer<EmbeddedNode> action) {
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (EmbeddedNode node : nodes.values()) {
      running.add(
          CompletableFuture.runAsync(() -> action.accept(node), task -> new Thread(task).start()));
    }
    running.forEach(CompletableFuture::join);
  }

  private String join(boolean controllers, Function<EmbeddedNode, String> text) {
    return nodes.values().stream()
        .filter(node -> controllers ? node.controller : node.broker)
        .map(text)
        .collect(Collectors.joining(","));
  }
}

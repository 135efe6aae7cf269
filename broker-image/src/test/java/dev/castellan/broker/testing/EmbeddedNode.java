package dev.castellan.broker.testing;

import dev.castellan.broker.guard.Guard;
import dev.castellan.broker.guard.GuardAlterPolicy;
import dev.castellan.broker.guard.GuardPrincipalBuilder;
import dev.castellan.broker.launcher.RaftServerInternals;
import dev.castellan.broker.metrics.TrafficSampler;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kafka.server.BrokerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.DynamicVoters;
import org.apache.kafka.server.common.MetadataVersion;

/** One node of an {@link EmbeddedKafka}: its ports, settings, directory and server. */
final class EmbeddedNode {
  private static final Map<String, String> SMALL_AND_QUICK =
      Map.ofEntries(
          Map.entry("auto.create.topics.enable", "false"),
          Map.entry("offsets.topic.num.partitions", "1"),
          Map.entry("transaction.state.log.num.partitions", "1"),
          Map.entry("transaction.state.log.min.isr", "1"),
          Map.entry("share.coordinator.state.topic.num.partitions", "1"),
          Map.entry("share.coordinator.state.topic.min.isr", "1"),
          Map.entry("group.initial.rebalance.delay.ms", "0"),
          Map.entry("group.coordinator.threads", "1"),
          Map.entry("num.network.threads", "1"),
          Map.entry("num.io.threads", "2"),
          Map.entry("background.threads", "2"),
          Map.entry("log.cleaner.dedupe.buffer.size", "2097152"),
          Map.entry("log.index.size.max.bytes", "65536"),
          Map.entry("log.segment.delete.delay.ms", "500"),
          Map.entry("log.initial.task.delay.ms", "500"),
          Map.entry("replica.fetch.backoff.ms", "100"),
          Map.entry("broker.heartbeat.interval.ms", "500"),
          Map.entry("controller.quorum.append.linger.ms", "1"));

  final int id;
  final boolean broker;
  final boolean controller;
  final Path dataDir;
  final int controllerPort = FreePorts.next();
  final int internalPort = FreePorts.next();
  final int clientPort = FreePorts.next();
  final int guardPort = FreePorts.next();
  final Map<String, String> settings = new HashMap<>(SMALL_AND_QUICK);

  volatile TrafficSampler traffic;

  private final Uuid directoryId = Uuid.randomUuid();
  private volatile KafkaRaftServer server;

  EmbeddedNode(int id, boolean broker, boolean controller, Path root) {
    this.id = id;
    this.broker = broker;
    this.controller = controller;
    this.dataDir = root.resolve("node-" + id);
  }

  static String address(int port) {
    return "127.0.0.1:" + port;
  }

  String voter() {
    return id + "@" + address(controllerPort) + ":" + directoryId;
  }

  void configure(String controllers, int internalFactor, boolean guard) {
    List<String> roles = new ArrayList<>();
    List<String> listeners = new ArrayList<>();
    if (broker) {
      roles.add("broker");
      listeners.add("INTERNAL://" + address(internalPort));
      listeners.add("CLIENT://" + address(clientPort));
    }
    if (controller) {
      roles.add("controller");
      listeners.add("CONTROLLER://" + address(controllerPort));
    }
    settings.put("node.id", Integer.toString(id));
    settings.put("process.roles", String.join(",", roles));
    settings.put("listeners", String.join(",", listeners));
    settings.put(
        "listener.security.protocol.map",
        "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:PLAINTEXT");
    settings.put("inter.broker.listener.name", "INTERNAL");
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.bootstrap.servers", controllers);
    settings.put("log.dirs", dataDir.toString());
    for (String topic :
        List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
      settings.put(topic + ".replication.factor", Integer.toString(internalFactor));
    }
    if (guard) {
      settings.put("authorizer.class.name", Guard.class.getName());
      settings.put("principal.builder.class", GuardPrincipalBuilder.class.getName());
      settings.put("allow.everyone.if.no.acl.found", "true");
      settings.put("castellan.guard.port", Integer.toString(guardPort));
    }
  }

  void format(String clusterId, String voters, MetadataVersion metadataVersion) {
    Formatter formatter =
        new Formatter()
            .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
            .setNodeId(id)
            .setClusterId(clusterId)
            .setReleaseVersion(metadataVersion)
            .addDirectory(dataDir.toString())
            .setMetadataLogDirectory(dataDir.toString())
            .setControllerListenerName("CONTROLLER")
            .setHasDynamicQuorum(true);
    if (voters != null) {
      formatter.setInitialControllers(DynamicVoters.parse(voters));
    }
    try {
      formatter.run();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot format " + dataDir, e);
    }
  }

  boolean running() {
    return server != null;
  }

  /** Whether it has applied the metadata log below this offset. True unless a broker runs. */
  boolean hasApplied(long end) {
    return Optional.ofNullable(server)
        .flatMap(RaftServerInternals::broker)
        .map(running -> ((BrokerServer) running).sharedServer().loader())
        .map(loader -> loader.lastAppliedOffset() >= end - 1)
        .orElse(true);
  }

  void start() {
    if (server == null) {
      server =
          new KafkaRaftServer(
              new KafkaConfig(GuardAlterPolicy.addTo(settings), false), Time.SYSTEM);
      server.startup();
      traffic = new TrafficSampler(() -> false);
      RaftServerInternals.broker(server).ifPresent(traffic::start);
    }
  }

  void stopBroker() {
    if (server != null) {
      RaftServerInternals.broker(server)
          .ifPresent(running -> running.shutdown(Duration.ofSeconds(10)));
    }
  }

  void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }
}

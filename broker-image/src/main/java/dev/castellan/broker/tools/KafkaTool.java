package dev.castellan.broker.tools;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The tools in /opt/kafka/bin, each named as its script is. */
enum KafkaTool {
  ACLS("AclCommand"),
  BROKER_API_VERSIONS("BrokerApiVersionsCommand"),
  CLIENT_METRICS("ClientMetricsCommand"),
  CLUSTER("ClusterTool", "config"),
  CONFIGS("ConfigCommand"),
  CONSOLE_CONSUMER("consumer.ConsoleConsumer", "consumer.config"),
  CONSOLE_PRODUCER("ConsoleProducer", "producer.config"),
  CONSOLE_SHARE_CONSUMER("consumer.ConsoleShareConsumer", "consumer-config"),
  CONSUMER_GROUPS("consumer.group.ConsumerGroupCommand"),
  CONSUMER_PERF_TEST("ConsumerPerformance", "consumer.config"),
  DELETE_RECORDS("DeleteRecordsCommand"),
  DUMP_LOG("DumpLogSegments"),
  E2E_LATENCY("EndToEndLatency"),
  FEATURES("FeatureCommand"),
  GET_OFFSETS("GetOffsetShell"),
  GROUPS("GroupsCommand"),
  LEADER_ELECTION("LeaderElectionCommand", "admin.config"),
  LOG_DIRS("LogDirsCommand"),
  METADATA_QUORUM("MetadataQuorumCommand"),
  PRODUCER_PERF_TEST("ProducerPerformance", "producer.config"),
  REASSIGN_PARTITIONS("reassign.ReassignPartitionsCommand"),
  SHARE_GROUPS("consumer.group.ShareGroupCommand"),
  STORAGE("StorageTool"),
  STREAMS_APPLICATION_RESET("StreamsResetter", "config-file"),
  STREAMS_GROUPS("streams.StreamsGroupCommand"),
  TOPICS("TopicCommand"),
  TRANSACTIONS("TransactionsCommand");

  /** Kafka moves its tools, release by release, from the last two into the first. */
  private static final List<String> PACKAGES =
      List.of("org.apache.kafka.tools.", "kafka.tools.", "kafka.admin.");

  private final String mainClass;
  private final List<String> configOptions;

  KafkaTool(String mainClass, String... deprecatedConfigOptions) {
    this.mainClass = mainClass;
    configOptions =
        Stream.concat(Stream.of("command-config"), Stream.of(deprecatedConfigOptions)).toList();
  }

  static Optional<KafkaTool> of(String script) {
    return Arrays.stream(values()).filter(tool -> tool.script().equals(script)).findFirst();
  }

  String script() {
    return "kafka-" + name().toLowerCase(Locale.ROOT).replace('_', '-') + ".sh";
  }

  /** The names that its class has, in one release or another. */
  Stream<String> classNames() {
    return PACKAGES.stream().map(prefix -> prefix + mainClass);
  }

  /** The options that name a file of client settings, without their dashes. */
  List<String> configOptions() {
    return configOptions;
  }

  /** The others print their usage when they are given no arguments. */
  boolean needsOnlyAnAddress() {
    return this == BROKER_API_VERSIONS || this == GET_OFFSETS;
  }

  boolean connects() {
    return this != DUMP_LOG && this != STORAGE;
  }
}

package dev.castellan.broker.metrics;

import static dev.castellan.core.metrics.Metric.counter;
import static dev.castellan.core.metrics.Metric.gauge;

import dev.castellan.core.metrics.Metric;
import java.util.List;

/** What a node exports from JMX. Nothing is per topic or partition, so its size is bounded. */
final class NodeMetrics {
  private static final String REPLICAS = "kafka.server:type=ReplicaManager,name=";
  private static final String TRAFFIC = "kafka.server:type=BrokerTopicMetrics,name=";
  private static final String REQUESTS = "kafka.network:type=RequestMetrics,name=";
  private static final String CONTROLLER = "kafka.controller:type=KafkaController,name=";
  private static final String RAFT = "kafka.server:type=raft-metrics";

  static final List<Metric> ALL =
      List.of(
          gauge("kafka_broker_replicas", REPLICAS + "PartitionCount", "Replicas on this broker."),
          gauge("kafka_broker_leaders", REPLICAS + "LeaderCount", "Partitions that it leads."),
          gauge(
              "kafka_broker_under_replicated_partitions",
              REPLICAS + "UnderReplicatedPartitions",
              "Partitions that it leads with a replica out of sync."),
          gauge(
              "kafka_broker_under_min_isr_partitions",
              REPLICAS + "UnderMinIsrPartitionCount",
              "Partitions that it leads and that refuse acks=all."),
          gauge(
              "kafka_broker_reassigning_partitions",
              REPLICAS + "ReassigningPartitions",
              "Partitions that it leads and whose replicas are moving."),
          gauge(
              "kafka_broker_offline_replicas",
              REPLICAS + "OfflineReplicaCount",
              "Replicas on a failed disk."),
          counter(
              "kafka_broker_isr_shrinks_total",
              REPLICAS + "IsrShrinksPerSec",
              "Times that a replica fell out of sync."),
          counter(
              "kafka_broker_isr_expands_total",
              REPLICAS + "IsrExpandsPerSec",
              "Times that a replica caught up."),
          counter(
              "kafka_broker_records_in_total", TRAFFIC + "MessagesInPerSec", "Records written."),
          counter("kafka_broker_bytes_in_total", TRAFFIC + "BytesInPerSec", "Bytes from clients."),
          counter("kafka_broker_bytes_out_total", TRAFFIC + "BytesOutPerSec", "Bytes to clients."),
          counter(
              "kafka_broker_replication_bytes_in_total",
              TRAFFIC + "ReplicationBytesInPerSec",
              "Bytes from other brokers."),
          counter(
              "kafka_broker_replication_bytes_out_total",
              TRAFFIC + "ReplicationBytesOutPerSec",
              "Bytes to other brokers."),
          gauge(
              "kafka_broker_log_cleaner_dead_threads",
              "kafka.log:type=LogCleaner,name=DeadThreadCount",
              "Compaction threads that have died."),
          gauge(
                  "kafka_broker_request_handler_idle_ratio",
                  "kafka.server:type=KafkaRequestHandlerPool,name=RequestHandlerAvgIdlePercent",
                  "The idle share of the request threads, over a minute.")
              .from("OneMinuteRate"),
          counter("kafka_requests_total", REQUESTS + "RequestsPerSec,*", "Requests served.")
              .by("request"),
          counter(
                  "kafka_responses_total",
                  REQUESTS + "ErrorsPerSec,*",
                  "Results in responses; the error NONE is a success.")
              .by("request", "error"),
          gauge(
                  "kafka_request_p99_seconds",
                  REQUESTS + "TotalTimeMs,*",
                  "The 99th percentile of recent requests' time.")
              .from("99thPercentile")
              .by("request")
              .times(1e-3),
          gauge(
              "kafka_request_queue_size",
              "kafka.network:type=RequestChannel,name=RequestQueueSize",
              "Requests that wait for a thread."),
          gauge(
                  "kafka_connections",
                  "kafka.server:type=socket-server-metrics,listener=*,networkProcessor=*",
                  "Open connections.")
              .from("connection-count")
              .by("listener"),
          gauge(
              "kafka_controller_active",
              CONTROLLER + "ActiveControllerCount",
              "1 on the active controller."),
          gauge(
              "kafka_controller_offline_partitions",
              CONTROLLER + "OfflinePartitionsCount",
              "Partitions with no leader."),
          gauge(
              "kafka_controller_active_brokers",
              CONTROLLER + "ActiveBrokerCount",
              "Brokers that serve."),
          gauge(
              "kafka_controller_fenced_brokers",
              CONTROLLER + "FencedBrokerCount",
              "Registered brokers that do not serve."),
          gauge(
              "kafka_controller_topics", CONTROLLER + "GlobalTopicCount", "Topics in the cluster."),
          gauge(
              "kafka_controller_partitions",
              CONTROLLER + "GlobalPartitionCount",
              "Partitions in the cluster."),
          gauge(
              "kafka_controller_unpreferred_leaders",
              CONTROLLER + "PreferredReplicaImbalanceCount",
              "Partitions not led by their first replica."),
          counter(
              "kafka_controller_unclean_elections_total",
              "kafka.controller:type=ControllerStats,name=UncleanLeaderElectionsPerSec",
              "Elections that may have lost records."),
          gauge("kafka_quorum_leader", RAFT, "The quorum's leader, or -1.").from("current-leader"),
          gauge("kafka_quorum_epoch", RAFT, "The quorum's epoch.").from("current-epoch"),
          gauge("kafka_quorum_log_end_offset", RAFT, "The end of this node's metadata log.")
              .from("log-end-offset"));

  private NodeMetrics() {}
}

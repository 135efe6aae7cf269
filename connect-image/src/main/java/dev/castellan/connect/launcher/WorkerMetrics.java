package dev.castellan.connect.launcher;

import dev.castellan.core.metrics.Metric;
import java.util.List;

/** What a worker exports. */
final class WorkerMetrics {
  private static final String WORKER = "kafka.connect:type=connect-worker-metrics";
  private static final String REBALANCES = "kafka.connect:type=connect-worker-rebalance-metrics";
  private static final String CONNECTORS = WORKER + ",connector=*";
  private static final String SOURCES = "kafka.connect:type=source-task-metrics,*";
  private static final String SINKS = "kafka.connect:type=sink-task-metrics,*";
  private static final String ERRORS = "kafka.connect:type=task-error-metrics,*";

  static final List<Metric> ALL =
      List.of(
          metric("connectors", WORKER, "connector-count", "Connectors on this worker."),
          metric("tasks", WORKER, "task-count", "Tasks on this worker."),
          metric(
              "connector_startup_failures_total",
              WORKER,
              "connector-startup-failure-total",
              "Connectors that failed to start."),
          metric(
              "task_startup_failures_total",
              WORKER,
              "task-startup-failure-total",
              "Tasks that failed to start."),
          metric("rebalancing", REBALANCES, "rebalancing", "1 while the workers rebalance."),
          metric(
              "rebalances_total",
              REBALANCES,
              "completed-rebalances-total",
              "Completed rebalances."),
          byConnector(
              "failed_tasks",
              CONNECTORS,
              "connector-failed-task-count",
              "Failed tasks on this worker."),
          byConnector(
              "running_tasks",
              CONNECTORS,
              "connector-running-task-count",
              "Running tasks on this worker."),
          byConnector(
              "source_records_written_total",
              SOURCES,
              "source-record-write-total",
              "Records written to Kafka."),
          byConnector(
              "sink_records_read_total",
              SINKS,
              "sink-record-read-total",
              "Records read from Kafka."),
          byConnector(
              "record_errors_total",
              ERRORS,
              "total-record-errors",
              "Records that could not be processed."),
          byConnector(
              "records_skipped_total",
              ERRORS,
              "total-records-skipped",
              "Records skipped after an error."),
          byConnector(
              "dead_letter_records_total",
              ERRORS,
              "deadletterqueue-produce-requests",
              "Records sent to a dead letter queue."),
          metric(
                  "mirror_replication_latency_seconds",
                  "kafka.connect.mirror:type=MirrorSourceConnector,*",
                  "replication-latency-ms-max",
                  "The age of the oldest record that MirrorMaker recently copied.")
              .by("topic", "partition")
              .times(1e-3));

  private WorkerMetrics() {}

  private static Metric byConnector(String name, String mbeans, String attribute, String help) {
    return metric(name, mbeans, attribute, help).by("connector");
  }

  private static Metric metric(String name, String mbeans, String attribute, String help) {
    String type = name.endsWith("_total") ? "counter" : "gauge";
    return new Metric("kafka_connect_" + name, type, help, mbeans, attribute, List.of(), 1);
  }
}

package dev.castellan.operator.query;

import dev.castellan.core.report.BackupReport;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** What the backup can restore. A tenant sees the topics that its namespace owned. */
record BackupsQueryHandler(BackupStore store) {
  /**
   * @param topic null for all
   */
  BackupReport list(QueryContext context, @Nullable String topic) {
    String clusterId = context.cluster.status().clusterId();
    if (context.cluster.spec().backup() == null) {
      return new BackupReport(context.reference(), clusterId, false, List.of(), List.of());
    }
    try {
      BackupStore.Catalog catalog = store.catalog(context.cluster).join();
      return new BackupReport(
          context.reference(),
          clusterId,
          true,
          catalog.archives().stream()
              .filter(one -> topic == null || topic.equals(one.topic()))
              .filter(one -> context.tenancy.home() || isTenants(one, context))
              .sorted(Comparator.comparing(Archive::topic).thenComparing(Archive::from))
              .toList(),
          context.tenancy.home() || catalog.problems().isEmpty()
              ? catalog.problems()
              : List.of("A part of the backup cannot be read. Ask the cluster's owner."));
    } catch (CompletionException failure) {
      throw new QueryFailedException(
          "The backup cannot be listed. " + BackupCheck.explain(failure));
    }
  }

  /** Another cluster may share the destination, and have another tenant of the same name. */
  private static boolean isTenants(Archive archive, QueryContext context) {
    return context.namespace.equals(archive.namespace())
        && (archive.clusterId().equals(context.cluster.status().clusterId())
            || archive.cluster().equals(ClusterKey.of(context.cluster).toString()));
  }
}

package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.util.List;

/** The topics that no KafkaTopic manages, apart from internal and ignored ones. */
public record UnmanagedReport(ClusterRef cluster, List<ImportedTopic> topics) {}

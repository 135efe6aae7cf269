package dev.castellan.core.backup;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.settings.Durations;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.Backup;
import dev.castellan.crds.cluster.KafkaCluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The last spec.backup that went ahead for a cluster id. The workers keep to it while a newer one
 * is refused or waits for approval.
 *
 * @param approvedChange the id of the last approval, which counts only once
 */
public record AcceptedBackup(String clusterId, Backup spec, @Nullable String approvedChange) {

  /**
   * What the next spec needs; empty unless it shortens the retention. A new destination is no
   * exception, since it may be an earlier one, or the same bucket under another endpoint.
   */
  public Optional<Approval> approval(DesiredBackup next, KafkaCluster cluster) {
    if (next.retention().compareTo(retention()) >= 0) {
      return Optional.empty();
    }
    var change =
        new RiskyChange(
            "spec.backup.retention",
            Durations.format(retention()),
            Durations.format(next.retention()));
    return Optional.of(
        Approval.of(
            clusterId,
            approvedChange,
            List.of(change),
            Annotations.get(cluster, Annotations.APPROVE_CHANGE)));
  }

  /** The change that {@link #approval} found, as a status shows it. */
  public static PendingChange pending(Approval approval) {
    return new PendingChange(
        approval.id(),
        approval.changes().stream()
            .map(
                change ->
                    "%s, which discards from the backup what Kafka removed more than %s ago."
                        .formatted(change.fromTo(change.setting()), change.to()))
            .toList());
  }

  private Duration retention() {
    return DesiredBackup.of(spec).retention();
  }
}

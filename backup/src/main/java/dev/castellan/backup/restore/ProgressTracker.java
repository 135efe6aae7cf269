package dev.castellan.backup.restore;

import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreProgress.Group;
import dev.castellan.core.restore.RestoreProgress.Phase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the restore's threads have to tell the operator. */
final class ProgressTracker {
  private Phase phase = Phase.PLANNING;
  private @Nullable RestorePlan plan;
  private @Nullable String error;
  private boolean stalled;
  private long records;
  private List<Group> groups = List.of();

  synchronized void planned(RestorePlan chosen) {
    plan = chosen;
    enter(Phase.PLANNED);
  }

  synchronized void reading(RestorePlan current) {
    plan = current;
    enter(Phase.RESTORING);
  }

  synchronized void enter(Phase next) {
    if (next != phase) {
      recovered();
    }
    phase = next;
  }

  /** The targets hold this many before anything more is written. */
  synchronized void found(long count) {
    records = count;
  }

  synchronized void written(long count) {
    records += count;
    recovered();
  }

  synchronized void completed(List<Group> outcomes) {
    groups = outcomes;
    enter(Phase.COMPLETED);
  }

  synchronized void failed(String message, boolean needsPerson) {
    error = message;
    stalled = needsPerson;
  }

  synchronized void recovered() {
    error = null;
    stalled = false;
  }

  synchronized RestoreProgress report() {
    if (plan == null) {
      return new RestoreProgress(
          phase, error, stalled, null, null, List.of(), 0, 0, List.of(), List.of());
    }
    long percent =
        phase == Phase.COMPLETED ? 100 : Math.min(99, 100 * records / Math.max(1, plan.records()));
    return new RestoreProgress(
        phase,
        error,
        stalled,
        plan.point(),
        plan.restoredUntil(),
        plan.topics().stream().map(RestorePlan.Topic::summary).toList(),
        records,
        (int) percent,
        groups,
        plan.gaps());
  }
}

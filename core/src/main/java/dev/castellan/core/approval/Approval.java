package dev.castellan.core.approval;

import dev.castellan.core.cluster.Digest;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a change needs before it is made, and whether it has that.
 *
 * @param id the value of castellan.dev/approve-change that approves it
 */
public record Approval(String id, List<RiskyChange> changes, boolean given) {
  /**
   * The id depends on nothing that moves with traffic, so a plan can give it beforehand. It does
   * depend on the last approval, so an annotation left in git does not approve the same change
   * twice.
   *
   * @param subject Kafka's id of the topic or cluster
   * @param annotation the value of castellan.dev/approve-change
   */
  public static Approval of(
      String subject,
      @Nullable String lastApproved,
      List<RiskyChange> changes,
      @Nullable String annotation) {
    String parts =
        changes.stream()
            .map(change -> change.setting() + " " + change.from() + " " + change.to())
            .collect(Collectors.joining("\n"));
    // The letter keeps YAML from reading an id as a number.
    String id = "c" + Digest.of(subject + "\n" + lastApproved + "\n" + parts);
    return new Approval(
        id, List.copyOf(changes), annotation != null && id.equals(annotation.strip()));
  }

  /** The message of ChangeNeedsApproval. */
  public static String explain(PendingChange pending, HasMetadata resource) {
    return explain(
        pending, resource, "Nothing was changed. If that is a mistake, set the spec back.");
  }

  /** The same for a default that has become stricter, beside which the spec is in force. */
  public static String explainDefault(PendingChange pending, HasMetadata resource) {
    return explain(pending, resource, "This follows from a default, and is all that waits.");
  }

  private static String explain(PendingChange pending, HasMetadata resource, String state) {
    return "%s %s To go ahead, run: kubectl castellan approve -n %s %s, or annotate this resource with %s=%s."
        .formatted(
            String.join(" ", pending.effects()),
            state,
            resource.getMetadata().getNamespace(),
            resource.getMetadata().getName(),
            Annotations.APPROVE_CHANGE,
            pending.id());
  }

  /** The change of one topic, as its status shows it. */
  public PendingChange pending(RecordCount count) {
    return new PendingChange(id, changes.stream().map(change -> change.describe(count)).toList());
  }

  /** The new retention time, if the change shortens it. */
  public Optional<Duration> newRetention() {
    return changes.stream().flatMap(change -> change.newRetention().stream()).findFirst();
  }
}

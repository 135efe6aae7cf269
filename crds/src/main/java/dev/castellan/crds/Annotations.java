package dev.castellan.crds;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The annotations that users set. */
public final class Annotations {
  public static final String PAUSED = "castellan.dev/paused";
  public static final String FORCE_DELETE = "castellan.dev/force-delete";
  public static final String PURGE = "castellan.dev/purge";

  /** A person's word that nothing writes to a topic that an external cluster cannot close. */
  public static final String PRODUCERS_STOPPED = "castellan.dev/producers-stopped";

  /**
   * On a KafkaTopic that is deleted while it has no topic: the id of a closed topic to purge now.
   */
  public static final String PURGE_CLOSED = "castellan.dev/purge-closed";

  /** On a KafkaTopic that is deleted while it has no topic: lifts the tombstone of its name. */
  public static final String LIFT_TOMBSTONE = "castellan.dev/lift-tombstone";

  /**
   * On a KafkaTopic that is deleted while it has no topic: the ids, joined by commas, of deleted
   * topics of its name whose archives to erase.
   */
  public static final String ERASE_BACKUP = "castellan.dev/erase-backup";

  public static final String APPROVE_ADOPTION = "castellan.dev/approve-adoption";
  public static final String APPROVE_CHANGE = "castellan.dev/approve-change";
  public static final String ACKNOWLEDGE_LOSS = "castellan.dev/acknowledge-loss";
  public static final String DELETE_HELD = "castellan.dev/delete-held";
  public static final String KEEP_HELD = "castellan.dev/keep-held";
  public static final String RESTART = "castellan.dev/restart";
  public static final String REBALANCE = "castellan.dev/rebalance";
  public static final String REPLACE_CA = "castellan.dev/replace-ca";
  public static final String ROTATE = "castellan.dev/rotate";
  public static final String RESET_OFFSETS = "castellan.dev/reset-offsets";

  /** The operator's answer to {@link #REBALANCE}: the value whose rebalance has ended. */
  public static final String REBALANCE_DONE = "castellan.dev/rebalance-done";

  private Annotations() {}

  /** The annotation's value, or null when the resource does not carry it. */
  public static @Nullable String get(HasMetadata resource, String annotation) {
    Map<String, String> annotations = resource.getMetadata().getAnnotations();
    return annotations == null ? null : annotations.get(annotation);
  }

  /** Whether a switch such as {@link #PAUSED} is on. */
  public static boolean isTrue(HasMetadata resource, String annotation) {
    return Boolean.parseBoolean(get(resource, annotation));
  }
}

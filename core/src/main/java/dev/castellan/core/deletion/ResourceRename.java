package dev.castellan.core.deletion;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.stream.Stream;

/** Tells a KafkaTopic that was renamed from one that was deleted. */
public final class ResourceRename {
  private ResourceRename() {}

  /**
   * Whether a resource that is being deleted leaves its topic to another of the same cluster. It
   * does not if it was annotated to get rid of the topic, or if the topic would lose its
   * protection.
   */
  public static boolean isRenamedTo(KafkaTopic deleted, KafkaTopic other) {
    return !other.isMarkedForDeletion()
        && !other.onlyRequests()
        && other.topicName().equals(deleted.topicName())
        && other.getMetadata().getNamespace().equals(deleted.getMetadata().getNamespace())
        && Stream.of(Annotations.PURGE, Annotations.FORCE_DELETE, Annotations.PAUSED)
            .allMatch(key -> !Annotations.isTrue(deleted, key) || Annotations.isTrue(other, key))
        && (deleted.spec().deletionPolicy() != DeletionPolicy.PROTECT
            || other.spec().deletionPolicy() == DeletionPolicy.PROTECT);
  }
}

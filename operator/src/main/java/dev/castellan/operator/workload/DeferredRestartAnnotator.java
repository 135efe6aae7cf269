package dev.castellan.operator.workload;

import dev.castellan.core.cluster.Digest;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells the changes to a pod template that nobody asked for, for {@link DeferredRestarts}. Each
 * StatefulSet records who rendered it and from what. A template that changes with the first and not
 * with the second was not asked for; in any doubt, it was.
 *
 * @param renderedBy a digest of the operator and of what else is not the owner's to choose
 * @param renderedFrom a digest of what the owner asks for
 */
public record DeferredRestartAnnotator(
    KubernetesClient client, String renderedBy, String renderedFrom) {
  private static final String RENDERED_BY = "castellan.dev/rendered-by";
  private static final String RENDERED_FROM = "castellan.dev/rendered-from";
  private static final String REVISION = "controller-revision-hash";

  /**
   * @param unasked beside the operator's version and images; its text must be the same in every
   *     process, as must that of {@code asked}
   */
  public static DeferredRestartAnnotator of(
      KubernetesClient client, OperatorSettings operator, List<?> unasked, List<?> asked) {
    return new DeferredRestartAnnotator(
        client,
        Digest.of(
            List.of(operator.version(), operator.imageRegistry(), operator.pullSecrets(), unasked)
                .toString()),
        Digest.of(asked.toString()));
  }

  /** The StatefulSet to write. */
  public StatefulSet annotated(StatefulSet wanted) {
    return new StatefulSetBuilder(wanted)
        .editMetadata()
        .addToAnnotations(DeferredRestarts.TEMPLATE, template(wanted))
        .addToAnnotations(RENDERED_BY, renderedBy)
        .addToAnnotations(RENDERED_FROM, renderedFrom)
        .endMetadata()
        .build();
  }

  /** Whether writing the StatefulSet would change its template, though nobody asked for that. */
  public boolean changesUnasked(StatefulSet wanted, @Nullable StatefulSet live) {
    return live != null
        && !template(wanted).equals(Annotations.get(live, DeferredRestarts.TEMPLATE))
        && !renderedBy.equals(Annotations.get(live, RENDERED_BY))
        && renderedFrom.equals(
            Objects.requireNonNullElse(Annotations.get(live, RENDERED_FROM), renderedFrom));
  }

  /**
   * Marks the pods that the write will outdate for no reason that anyone asked for. Call it first,
   * so that a crash in between starts no roll. It marks without a window too, so that one can be
   * added during the roll.
   *
   * @return the pods as they are now
   */
  public List<Pod> mark(StatefulSet wanted, @Nullable StatefulSet live, Collection<Pod> pods) {
    if (live == null || !changesUnasked(wanted, live)) {
      return List.copyOf(pods);
    }
    String template = template(wanted);
    return pods.stream().map(pod -> mark(pod, template, live)).toList();
  }

  /** Whether a pod has the revision that the StatefulSet's status gives as the latest. */
  public static boolean hasLatestRevision(Pod pod, StatefulSet set) {
    String revision = pod.getMetadata().getLabels().get(REVISION);
    return set.getStatus() != null
        && revision != null
        && revision.equals(set.getStatus().getUpdateRevision());
  }

  private Pod mark(Pod pod, String template, StatefulSet live) {
    if (DeferredRestarts.isDeferrable(pod, live)) {
      return MergePatches.annotate(
          client, pod, Map.of(DeferredRestarts.DEFERRED_TEMPLATE, template));
    }
    if (hasLatestRevision(pod, live)
        && live.getMetadata().getGeneration().equals(live.getStatus().getObservedGeneration())) {
      String own = Objects.requireNonNullElse(Annotations.get(live, DeferredRestarts.TEMPLATE), "");
      return MergePatches.annotate(
          client,
          pod,
          Map.of(DeferredRestarts.DEFERRED_TEMPLATE, template, DeferredRestarts.OWN_TEMPLATE, own));
    }
    return pod;
  }

  private static String template(StatefulSet set) {
    return OwnedResourceWriter.digestOf(set.getSpec().getTemplate());
  }
}

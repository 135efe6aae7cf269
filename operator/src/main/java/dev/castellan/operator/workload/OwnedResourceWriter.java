package dev.castellan.operator.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kubernetes.EventRecorder;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Creates the objects that a resource owns and puts back what drifts. It writes nothing while they
 * match.
 */
public final class OwnedResourceWriter {
  /**
   * A digest of what was last written, and for a StatefulSet the generation that the write made.
   */
  private static final String RENDERED = "castellan.dev/rendered";

  /** Fields in which something extra does harm. Elsewhere it is a default, or another tool's. */
  private static final Set<String> EXACT = Set.of("selector", "data");

  private final KubernetesClient client;
  private final EventRecorder events;
  private final WorkloadOwner owner;

  public OwnedResourceWriter(KubernetesClient client, EventRecorder events, WorkloadOwner owner) {
    this.client = client;
    this.events = events;
    this.owner = owner;
  }

  /**
   * Makes an object match, and returns it as it is now.
   *
   * @param seen the object if the caller has read it
   * @throws SpecRefusedException if its name is taken, or the API server finds it invalid
   */
  public <T extends HasMetadata> T apply(T wanted, @Nullable T seen) {
    String field = wanted instanceof ConfigMap ? "data" : "spec";
    JsonNode body = tree(wanted).path(field);
    // Claim templates never change, and the API server fills them with defaults.
    String digest =
        Digest.of(body.<ObjectNode>deepCopy().without("volumeClaimTemplates").toString());
    T live = seen != null ? seen : client.resource(wanted).get();
    try {
      if (live == null) {
        wanted.getMetadata().getAnnotations().put(RENDERED, stamp(wanted, digest, 1));
        return restamp(client.resource(wanted).create(), digest);
      }
      checkOurs(live);
      // Defaults and admission hooks reshape a pod template, so there any edit but ours is drift.
      boolean bodyMatches =
          stamp(live, digest, generation(live)).equals(Annotations.get(live, RENDERED))
              && (live instanceof StatefulSet || contains(field, tree(live).path(field), body));
      if (bodyMatches && contains("", tree(live).path("metadata"), tree(wanted).path("metadata"))) {
        return live;
      }
      if (!bodyMatches && String.valueOf(Annotations.get(live, RENDERED)).startsWith(digest)) {
        events.warning(
            owner.resource(),
            "DriftCorrected",
            describe(live)
                + " was edited, and is put back. Change the "
                + owner.resource().getKind()
                + " instead.");
      }
      return restamp(
          overwrite(
              live,
              wanted,
              field,
              body,
              stamp(live, digest, generation(live) + (bodyMatches ? 0 : 1))),
          digest);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == MergePatches.UNPROCESSABLE) {
        throw new SpecRefusedException(
            "Kubernetes refuses "
                + describe(wanted)
                + ": "
                + MergePatches.cause(failure)
                + ". Correct "
                + owner.specField()
                + ".");
      }
      throw failure;
    }
  }

  /** Whether anyone has changed a StatefulSet's spec since the operator did. */
  public static boolean wasEdited(StatefulSet live) {
    return !String.valueOf(Annotations.get(live, RENDERED)).endsWith("/" + generation(live));
  }

  private <T extends HasMetadata> T overwrite(
      T live, T wanted, String field, JsonNode body, String stamp) {
    ObjectMeta metadata =
        new ObjectMetaBuilder(live.getMetadata())
            .addToLabels(wanted.getMetadata().getLabels())
            .addToAnnotations(wanted.getMetadata().getAnnotations())
            .addToAnnotations(RENDERED, stamp)
            .build();
    // A patch, since the controllers' frequent status writes would make an update conflict.
    List<Map<String, Object>> patch =
        List.of(
            set("/metadata/labels", metadata.getLabels()),
            set("/metadata/annotations", metadata.getAnnotations()),
            set("/metadata/ownerReferences", wanted.getMetadata().getOwnerReferences()),
            set("/" + field, body));
    return client
        .resource(live)
        .patch(PatchContext.of(PatchType.JSON), client.getKubernetesSerialization().asJson(patch));
  }

  /**
   * The generation is guessed with the write, which saves a second one unless the guess was wrong.
   */
  private <T extends HasMetadata> T restamp(T written, String digest) {
    String stamp = stamp(written, digest, generation(written));
    return stamp.equals(Annotations.get(written, RENDERED))
        ? written
        : MergePatches.annotate(client, written, Map.of(RENDERED, stamp));
  }

  private void checkOurs(HasMetadata live) {
    if (!owner.owns(live)) {
      throw new SpecRefusedException(
          Reason.NAME_CONFLICT,
          describe(live)
              + " exists and is not this cluster's, so it is left alone. Choose another name for the cluster or the pool.");
    }
  }

  private JsonNode tree(HasMetadata object) {
    return client.getKubernetesSerialization().convertValue(object, JsonNode.class);
  }

  private static boolean contains(String field, JsonNode live, JsonNode wanted) {
    if (EXACT.contains(field) || !wanted.isContainerNode()) {
      return wanted.equals(live);
    }
    if (wanted.isArray()) {
      return live.size() == wanted.size()
          && IntStream.range(0, wanted.size())
              .allMatch(i -> contains("", live.path(i), wanted.get(i)));
    }
    return wanted.properties().stream()
        .allMatch(entry -> contains(entry.getKey(), live.path(entry.getKey()), entry.getValue()));
  }

  private static String stamp(HasMetadata object, String digest, long generation) {
    return object instanceof StatefulSet ? digest + "/" + generation : digest;
  }

  private static long generation(HasMetadata object) {
    return Objects.requireNonNullElse(object.getMetadata().getGeneration(), 0L);
  }

  private static Map<String, Object> set(String path, Object value) {
    return Map.of("op", "add", "path", path, "value", value);
  }

  private static String describe(HasMetadata object) {
    return object.getKind() + " " + object.getMetadata().getName();
  }
}

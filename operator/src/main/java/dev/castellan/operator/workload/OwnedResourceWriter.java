package dev.castellan.operator.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.SecretRedaction;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the objects that a resource owns, and puts back what drifts. It writes nothing
 * while they match, and never to one that belongs to someone else.
 */
public record OwnedResourceWriter(
    KubernetesClient client, EventRecorder events, WorkloadOwner owner) {
  /** A digest of what was last written, a slash, and the {@link #version} that the write made. */
  private static final String RENDERED = "castellan.dev/rendered";

  /** Sorted, since the order of a {@code Map.of} differs from one process to the next. */
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /**
   * @throws InvalidAccessException when the name is taken by an object without the owner's labels
   */
  public <T extends HasMetadata> @Nullable T get(Class<T> type, String name) {
    T found = client.resources(type).inNamespace(owner.namespace()).withName(name).get();
    if (found != null && !isLabelled(found)) {
      throw new InvalidAccessException(
          ("The %1$s exists and was not made for this %2$s, so the operator will not overwrite it. "
                  + "If it is this %2$s's own and has lost its labels, as in a restore, label it %3$s=%4$s and %5$s. "
                  + "Otherwise ask its owner to move it to another name, or give a new %2$s another name.")
              .formatted(
                  describe(found),
                  owner.noun(),
                  owner.label(),
                  owner.name(),
                  Labels.MANAGED_SELECTOR));
    }
    return found;
  }

  /** Empty also when the name is someone else's. */
  public <T extends HasMetadata> Optional<T> findOwn(Class<T> type, String name) {
    return Optional.ofNullable(
            client.resources(type).inNamespace(owner.namespace()).withName(name).get())
        .filter(this::isLabelled);
  }

  public <T extends HasMetadata> List<T> list(Class<T> type) {
    return client
        .resources(type)
        .inNamespace(owner.namespace())
        .withLabels(owner.selector())
        .list()
        .getItems();
  }

  /** The text of a Secret that the owner's spec names. */
  public Map<String, String> namedSecret(String field, String name) {
    return Secrets.named(client, owner.namespace(), field, name);
  }

  /**
   * Makes a Secret hold exactly these files, or fails if it changed after it was read. It is not
   * applied: the digest in an annotation would let those who see only metadata test guesses.
   */
  public void writeSecret(
      @Nullable Secret current, ObjectMetaBuilder metadata, Map<String, String> files) {
    Secret wanted =
        new SecretBuilder(current)
            .withMetadata(metadata.build())
            .withData(Secrets.data(files))
            .build();
    try {
      if (current == null) {
        client.resource(wanted).create();
      } else if (!wanted.equals(current)) {
        client.resource(wanted).update();
      }
    } catch (KubernetesClientException failure) {
      throw new SecretRedaction(key -> true).of(failure, current, wanted);
    }
  }

  public <T extends HasMetadata> T apply(T wanted, @Nullable T seen) {
    return apply(wanted, seen, owner.specField());
  }

  /**
   * Makes an object match, and returns it as it is now.
   *
   * @param seen the object if the caller has read it
   * @throws SpecRefusedException if its name is taken, or the API server finds it invalid
   */
  public <T extends HasMetadata> T apply(T wanted, @Nullable T seen, String specField) {
    T live = seen != null ? seen : client.resource(wanted).get();
    String digest = digest(wanted);
    try {
      T written = live == null ? create(wanted) : update(live, wanted, digest);
      String stamp = digest + "/" + version(written);
      return stamp.equals(Annotations.get(written, RENDERED))
          ? written
          : MergePatches.annotate(client, written, Map.of(RENDERED, stamp));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == MergePatches.UNPROCESSABLE) {
        throw new SpecRefusedException(
            "Kubernetes refuses %s: %s. Correct %s."
                .formatted(describe(wanted), MergePatches.cause(failure), specField));
      }
      throw failure;
    }
  }

  /** Whether anyone has changed an object's spec or data since the operator did. */
  public static boolean wasEdited(HasMetadata live) {
    return !String.valueOf(Annotations.get(live, RENDERED)).endsWith("/" + version(live));
  }

  /** The same for equal templates, in every process. */
  public static String digestOf(PodTemplateSpec template) {
    return Digest.of(JSON.valueToTree(template).toString());
  }

  /** Unlike apply, this fails if someone has just taken the name. */
  private <T extends HasMetadata> T create(T wanted) {
    T created = client.resource(wanted).create();
    // Not locked, since controllers write to a new object at once.
    return FieldOwnership.takeOver(created, wanted)
        .filter(fields -> !(wanted instanceof StatefulSet))
        .map(fields -> MergePatches.metadata(client, created, Map.of("managedFields", fields)))
        .orElse(created);
  }

  private <T extends HasMetadata> T update(T live, T wanted, String digest) {
    if (!owner.owns(live)) {
      throw new SpecRefusedException(
          Reason.NAME_CONFLICT,
          "%1$s exists and is not this %2$s's, so it is left alone. Choose another name for the %2$s or the pool."
              .formatted(describe(live), owner.noun()));
    }
    ObjectMeta metadata =
        owner
            .metadata(live.getMetadata().getName(), live)
            .addToLabels(wanted.getMetadata().getLabels())
            .addToAnnotations(wanted.getMetadata().getAnnotations())
            .build();
    boolean asRendered = String.valueOf(Annotations.get(live, RENDERED)).startsWith(digest);
    if (asRendered && !wasEdited(live) && metadata.equals(live.getMetadata())) {
      return live;
    }
    T written =
        wanted instanceof StatefulSet set
            ? replaceSpec(live, set, metadata)
            : serverSideApply(live, wanted);
    if (asRendered && !version(written).equals(version(live))) {
      events.warning(
          owner.resource(),
          "DriftCorrected",
          "%s was edited, and is put back. Change the %s instead."
              .formatted(describe(live), owner.resource().getKind()));
    }
    return written;
  }

  /** Locked, or what someone adds meanwhile would stay and count as the operator's own. */
  private <T extends HasMetadata> T serverSideApply(T live, T wanted) {
    String read = live.getMetadata().getResourceVersion();
    T taken =
        FieldOwnership.takeOver(live, wanted)
            .map(fields -> Map.of("resourceVersion", read, "managedFields", fields))
            .map(change -> MergePatches.metadata(client, live, change))
            .orElse(live);
    T locked = client.getKubernetesSerialization().clone(wanted);
    locked.getMetadata().setResourceVersion(taken.getMetadata().getResourceVersion());
    return client
        .resource(locked)
        .fieldManager(FieldOwnership.MANAGER)
        .forceConflicts()
        .serverSideApply();
  }

  /**
   * Apply does not suit a user's pod template: it refuses a port or variable that is listed twice
   * (kubernetes#113482), and leaves a removed service account in its alias (kubernetes#72519). An
   * update would conflict with the controller's frequent status writes.
   */
  private <T extends HasMetadata> T replaceSpec(T live, StatefulSet wanted, ObjectMeta metadata) {
    return MergePatches.set(
        client,
        live,
        Map.of(
            "/metadata/labels", metadata.getLabels(),
            "/metadata/annotations", metadata.getAnnotations(),
            "/metadata/ownerReferences", metadata.getOwnerReferences(),
            "/spec", wanted.getSpec()));
  }

  private static String digest(HasMetadata wanted) {
    ObjectNode tree = JSON.valueToTree(wanted);
    // Claim templates never change, and the API server fills them with defaults.
    tree.withObjectProperty("spec").remove("volumeClaimTemplates");
    return Digest.of(tree.toString());
  }

  /** Changes with the spec or data, and not with the status. Not every kind has a generation. */
  private static String version(HasMetadata object) {
    if (object instanceof StatefulSet) {
      return String.valueOf(object.getMetadata().getGeneration());
    }
    JsonNode tree = JSON.valueToTree(object);
    return Digest.of(tree.path(object instanceof ConfigMap ? "data" : "spec").toString());
  }

  private boolean isLabelled(HasMetadata object) {
    return object.getMetadata().getLabels().entrySet().containsAll(owner.selector().entrySet());
  }

  private static String describe(HasMetadata object) {
    return object.getKind() + " " + object.getMetadata().getName();
  }
}

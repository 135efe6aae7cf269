package dev.castellan.operator.workload;

import dev.castellan.crds.Labels;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A resource for which the operator makes objects.
 *
 * @param noun what messages call it
 * @param label the label that holds the resource's name on those objects
 * @param labels all that those objects carry
 * @param specField the field to correct when Kubernetes finds one of them invalid
 */
public record WorkloadOwner(
    HasMetadata resource, String noun, String label, Map<String, String> labels, String specField) {

  /** Makes an object go with its owner. */
  public static OwnerReference referenceTo(HasMetadata owner) {
    return new OwnerReferenceBuilder()
        .withApiVersion(owner.getApiVersion())
        .withKind(owner.getKind())
        .withName(owner.getMetadata().getName())
        .withUid(owner.getMetadata().getUid())
        .withController(true)
        .build();
  }

  public ObjectMetaBuilder metadata(String name) {
    return metadata(name, null);
  }

  /** The metadata of an owned object, over whatever others have added to it. */
  public ObjectMetaBuilder metadata(String name, @Nullable HasMetadata current) {
    return new ObjectMetaBuilder(current == null ? null : current.getMetadata())
        .withNamespace(namespace())
        .withName(name)
        .addToLabels(new TreeMap<>(labels))
        .withOwnerReferences(referenceTo(resource));
  }

  String namespace() {
    return resource.getMetadata().getNamespace();
  }

  String name() {
    return resource.getMetadata().getName();
  }

  Map<String, String> selector() {
    return Map.of(label, name(), Labels.MANAGED_BY, Labels.CASTELLAN);
  }

  /** Also true of an object that an earlier resource of this name left behind. */
  boolean owns(HasMetadata object) {
    return object.hasOwnerReferenceFor(resource)
        || name().equals(object.getMetadata().getLabels().get(label));
  }
}

package dev.castellan.operator.workload;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/**
 * A resource for which the operator makes objects.
 *
 * @param label the label that holds the resource's name on those objects
 * @param specField the field to correct when Kubernetes finds one of them invalid
 */
public record WorkloadOwner(HasMetadata resource, String label, String specField) {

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

  /** Also true of an object that an earlier resource of this name left behind. */
  boolean owns(HasMetadata object) {
    return object.hasOwnerReferenceFor(resource)
        || resource.getMetadata().getName().equals(object.getMetadata().getLabels().get(label));
  }
}

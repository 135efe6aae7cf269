package dev.castellan.core.deletion;

/** Whether the resource itself was deleted, or its namespace, a CRD or its KafkaCluster. */
public enum DeletionCause {
  RESOURCE_DELETED(""),
  /** The namespace of an ephemeral tenant, which takes its topics with it. */
  EPHEMERAL_NAMESPACE_DELETED("its namespace is being deleted"),
  NAMESPACE_DELETED("its namespace is being deleted"),
  CRD_DELETED("Castellan's CRDs are being deleted"),
  CLUSTER_DELETED("its KafkaCluster is being deleted or is gone");

  private final String explanation;

  DeletionCause(String explanation) {
    this.explanation = explanation;
  }

  /** Words to follow "because". */
  public String explanation() {
    return explanation;
  }
}

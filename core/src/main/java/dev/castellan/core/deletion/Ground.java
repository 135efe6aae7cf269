package dev.castellan.core.deletion;

/** Whether a resource goes by itself, or because what it stands on goes. */
public enum Ground {
  FIRM(""),
  /** The namespace of an ephemeral tenant, which takes its topics with it. */
  EPHEMERAL_NAMESPACE_GOING("its namespace is being deleted"),
  NAMESPACE_GOING("its namespace is being deleted"),
  DEFINITION_GOING("Castellan's CRDs are being deleted"),
  CLUSTER_GOING("its KafkaCluster is being deleted or is gone");

  private final String cause;

  Ground(String cause) {
    this.cause = cause;
  }

  /** Words to follow "because". */
  public String cause() {
    return cause;
  }
}

package dev.castellan.operator.cluster.resources;

/** What the operator notes on Kafka pods. */
public final class PodAnnotations {
  public static final String CLUSTER_ID = "castellan.dev/cluster-id";
  public static final String KAFKA_VERSION = "castellan.dev/kafka-version";

  /** The node label that this pod's rack comes from. */
  public static final String RACK_KEY = "castellan.dev/rack-key";

  /** The node label over which this pod must spread, by the operator's own rule. */
  public static final String SPREAD_KEY = "castellan.dev/spread-key";

  /** The scheduling gate of such a pod, until the operator has looked for its volume. */
  public static final String SPREAD_GATE = "castellan.dev/spread";

  /** The JVM's defaults, which it reads as a file. */
  public static final String JVM_FLAGS = "castellan.dev/jvm-flags";

  /** Set once the pod has a node. */
  public static final String RACK = "castellan.dev/rack";

  /**
   * A digest of the ConfigMap. Changing a pod makes the kubelet refresh its files now, and not
   * within a minute.
   */
  public static final String FILES = "castellan.dev/files";

  private PodAnnotations() {}
}

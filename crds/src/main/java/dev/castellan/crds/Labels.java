package dev.castellan.crds;

import java.util.Map;

/** The labels on what the operator creates. */
public final class Labels {
  public static final String CLUSTER = "castellan.dev/cluster";
  public static final String POOL = "castellan.dev/pool";

  /** "true" on the pods that have the broker role. */
  public static final String BROKER = "castellan.dev/broker";

  /** "true" on the pods that have the controller role. */
  public static final String CONTROLLER = "castellan.dev/controller";

  /** On a KafkaUser's Secret, in place of {@link #CLUSTER}. */
  public static final String USER = "castellan.dev/user";

  /** On what is made for a KafkaConnect, in place of {@link #CLUSTER}. */
  public static final String CONNECT = "castellan.dev/connect";

  /** On a cluster's backup workers and restores, in place of {@link #CLUSTER}. */
  public static final String BACKUP = "castellan.dev/backup";

  /** On what is made for a KafkaRestore: its uid. */
  public static final String RESTORE = "castellan.dev/restore";

  public static final String MANAGED_BY = "app.kubernetes.io/managed-by";
  public static final String CASTELLAN = "castellan";

  /** Selects everything that the operator created, so that its caches hold nothing else. */
  public static final String MANAGED_SELECTOR = MANAGED_BY + "=" + CASTELLAN;

  private Labels() {}

  /** The labels that every object of a cluster carries. */
  public static Map<String, String> ofCluster(String cluster) {
    return Map.of(
        CLUSTER,
        cluster,
        MANAGED_BY,
        CASTELLAN,
        "app.kubernetes.io/name",
        "kafka",
        "app.kubernetes.io/instance",
        cluster);
  }

  /** The labels that every object of a KafkaConnect carries. */
  public static Map<String, String> ofConnect(String connect) {
    return Map.of(CONNECT, connect, MANAGED_BY, CASTELLAN, "app.kubernetes.io/name", "connect");
  }
}

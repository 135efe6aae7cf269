package dev.castellan.crds.cluster;

/** The names and ports of what is made for a cluster. */
public record ClusterNames(String namespace, String cluster) {
  /** Plain HTTP: the kubelet's probes, and the launcher's report to the operator. */
  public static final int HEALTH_PORT = 9088;

  public static final int GUARD_PORT = 9089;
  public static final int CONTROLLER_PORT = 9090;
  public static final int INTERNAL_PORT = 9091;
  public static final int METRICS_PORT = 9404;
  public static final String CONTAINER = "kafka";
  public static final String DATA_VOLUME = "data";

  public static ClusterNames of(KafkaCluster cluster) {
    return new ClusterNames(cluster.getMetadata().getNamespace(), cluster.getMetadata().getName());
  }

  public String statefulSet(String pool) {
    return cluster + "-" + pool;
  }

  public String pod(String pool, int ordinal) {
    return statefulSet(pool) + "-" + ordinal;
  }

  /** The claim that the StatefulSet makes for a pod. */
  public static String claim(String pod) {
    return DATA_VOLUME + "-" + pod;
  }

  /** The Service through which clients, and the operator, find the ready brokers. */
  public String bootstrapService() {
    return cluster + "-bootstrap";
  }

  /** The Service that gives every pod, ready or not, its DNS name. */
  public String headlessService() {
    return cluster + "-headless";
  }

  public String networkPolicy() {
    return cluster + "-kafka";
  }

  public String bootstrapHost() {
    return bootstrapService() + "." + namespace + ".svc";
  }

  public String headlessHost() {
    return headlessService() + "." + namespace + ".svc";
  }

  public String podHost(String pod) {
    return pod + "." + headlessHost();
  }
}

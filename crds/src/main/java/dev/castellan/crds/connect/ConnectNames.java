package dev.castellan.crds.connect;

/** The names of what is made for a KafkaConnect. */
public record ConnectNames(String namespace, String connect) {
  public static final String CONTAINER = "connect";

  /** The REST API, over mTLS. */
  public static final int REST_PORT = 8083;

  public static ConnectNames of(KafkaConnect connect) {
    return new ConnectNames(connect.getMetadata().getNamespace(), connect.getMetadata().getName());
  }

  /** Of the StatefulSet, the headless Service, the KafkaUser, the budget and the NetworkPolicy. */
  public String workers() {
    return connect + "-connect";
  }

  public String pod(int ordinal) {
    return workers() + "-" + ordinal;
  }

  /** The Service through which the operator finds a ready worker. */
  public String apiService() {
    return workers() + "-api";
  }

  public String apiHost() {
    return apiService() + "." + namespace + ".svc";
  }

  public String headlessHost() {
    return workers() + "." + namespace + ".svc";
  }

  public String podHost(String pod) {
    return pod + "." + headlessHost();
  }

  /** The REST API's CA, as tls.crt and tls.key. Only the operator reads it. */
  public String caSecret() {
    return workers() + "-ca";
  }

  /** The workers' login to Kafka, and their certificate for the REST API. */
  public String workerSecret() {
    return workers() + "-worker";
  }

  /** The values of the connectors' configFrom. */
  public String connectorSecrets() {
    return workers() + "-connectors";
  }
}

package dev.castellan.broker.guard;

/**
 * What a connection logged in with. It is asked for every request, since it can be revoked at any
 * time, and Kafka 4.4 builds a SASL connection's principal only once.
 */
interface ClientCredential {
  /** Of a client that did not log in, and of nodes, the operator and the administrator. */
  ClientCredential NONE = new Forwarded(false, false);

  boolean isRevoked();

  /** For the log, with the way out. */
  default String whyRevoked() {
    return "the certificate or password that it logged in with is revoked. Give it the present Secret of a KafkaUser.";
  }

  /** Whether it is a certificate that Castellan's clients CA did not issue. */
  boolean isForeignCertificate();

  /** As the broker found it when it forwarded a request. */
  record Forwarded(boolean isRevoked, boolean isForeignCertificate) implements ClientCredential {}
}

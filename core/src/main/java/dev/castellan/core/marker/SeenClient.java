package dev.castellan.core.marker;

import java.util.List;

/**
 * A client that a node has served. Its texts are raw: show them through {@link ClientText#escape}.
 *
 * @param listener Kafka's name of the listener that it used
 * @param principal such as {@code User:billing}
 * @param foreignCertificate whether it showed a certificate that Castellan did not issue
 * @param notGranted the first few things that it did which no ACL allows, such as {@code read topic
 *     orders}
 */
public record SeenClient(
    String listener,
    String principal,
    String clientId,
    String address,
    boolean foreignCertificate,
    List<String> notGranted) {

  public SeenClient {
    address = ClientAddress.canonical(address);
  }
}

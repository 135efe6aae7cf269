package dev.castellan.core.marker;

import java.time.Instant;

/**
 * When the ACLs last denied a client a request that producers and consumers make. Its texts are
 * raw, as in {@link ClientUse}.
 *
 * @param topic empty if the request named only a group or a transactional id
 */
public record DeniedRequest(
    String topic, String clientId, String principal, String address, Instant at) {

  public DeniedRequest {
    address = ClientAddress.canonical(address);
  }
}

package dev.castellan.core.marker;

import org.jspecify.annotations.Nullable;

/**
 * A request that the guard refused because it could discard records or offsets. A client's retries
 * are equal. The client's id and principal are raw.
 *
 * @param change what was asked, such as {@code delete records of topic orders}
 * @param reason the cause and the way out, to follow a colon
 */
public record ChangeRefusal(
    String change, String reason, String clientId, String principal, String address) {

  public ChangeRefusal {
    address = ClientAddress.canonical(address);
  }

  /** For a log or an Event. */
  public String describe(@Nullable String pod) {
    return "Refused to %s for client %s (%s) at %s%s: %s"
        .formatted(
            change,
            ClientText.quote(clientId),
            ClientText.escape(principal),
            address,
            pod == null ? "" : " (pod " + pod + ")",
            reason);
  }
}

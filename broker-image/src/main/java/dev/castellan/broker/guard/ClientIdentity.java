package dev.castellan.broker.guard;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.ClientText;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;

/** Who made a request, in texts that are short enough to keep. */
record ClientIdentity(String clientId, String principal, String address) {
  static ClientIdentity of(AuthorizableRequestContext request) {
    return new ClientIdentity(
        ClientText.truncate(request.clientId()),
        ClientText.truncate(request.principal().toString()),
        request.clientAddress().getHostAddress());
  }

  ChangeRefusal refused(String change, String reason) {
    return new ChangeRefusal(change, reason, clientId, principal, address);
  }
}

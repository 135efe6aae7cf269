package dev.castellan.broker.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import java.nio.ByteBuffer;
import java.security.Principal;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.KafkaPrincipalBuilder;
import org.apache.kafka.common.security.auth.PlaintextAuthenticationContext;
import org.apache.kafka.common.security.auth.SaslAuthenticationContext;
import org.apache.kafka.common.security.auth.SslAuthenticationContext;
import org.jspecify.annotations.Nullable;

/**
 * Names the caller of each request: a certificate by its common name, a SASL user by its user name.
 * Only a connection to the listeners INTERNAL and CONTROLLER can be a node or the operator.
 */
public final class GuardPrincipalBuilder implements KafkaPrincipalBuilder {
  private static final String RESERVED = "castellan:";
  private static final String OPERATOR = RESERVED + "operator";
  private static final String NODE = RESERVED + "node";
  private static final byte FORMAT = 1;
  private static final int HEADER_BYTES = 4;

  private record Subject(Principal peer, String name) {}

  private static final Subject ANONYMOUS =
      new Subject(KafkaPrincipal.ANONYMOUS, KafkaPrincipal.ANONYMOUS.getName());

  // Kafka makes a builder per connection and calls it for every request.
  private @Nullable Subject lastSubject;

  @Override
  public KafkaPrincipal build(AuthenticationContext context) {
    String name = nameOf(context);
    if (isInternal(context.listenerName())) {
      if (context instanceof PlaintextAuthenticationContext || name.equals(OPERATOR)) {
        return new GuardPrincipal(OPERATOR, Role.OPERATOR);
      }
      if (name.equals(NODE)) {
        return new GuardPrincipal(NODE, Role.NODE);
      }
    }
    return new GuardPrincipal(name.startsWith(RESERVED) ? "untrusted:" + name : name, Role.CLIENT);
  }

  @Override
  public byte[] serialize(KafkaPrincipal principal) {
    byte[] name = principal.getName().getBytes(UTF_8);
    return ByteBuffer.allocate(HEADER_BYTES + name.length)
        .put(FORMAT)
        .put((byte) GuardPrincipal.roleOf(principal).ordinal())
        .put((byte) (GuardPrincipal.isAutoCreating(principal) ? 1 : 0))
        .put((byte) (principal.tokenAuthenticated() ? 1 : 0))
        .put(name)
        .array();
  }

  @Override
  public KafkaPrincipal deserialize(byte[] bytes) {
    Role[] roles = Role.values();
    if (bytes.length < HEADER_BYTES
        || bytes[0] != FORMAT
        || Byte.toUnsignedInt(bytes[1]) >= roles.length) {
      throw new SerializationException(
          "The forwarded principal is not the guard's; every node needs principal.builder.class="
              + GuardPrincipalBuilder.class.getName());
    }
    String name = new String(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, UTF_8);
    GuardPrincipal principal = new GuardPrincipal(name, roles[bytes[1]]);
    if (bytes[2] == 1) {
      GuardPrincipal.markAutoCreating(principal);
    }
    principal.tokenAuthenticated(bytes[3] == 1);
    return principal;
  }

  static boolean isInternal(String listener) {
    return listener.equals("INTERNAL") || listener.equals("CONTROLLER");
  }

  private String nameOf(AuthenticationContext context) {
    if (context instanceof SaslAuthenticationContext sasl) {
      return sasl.server().getAuthorizationID();
    }
    // Asking a session that has no client certificate for one costs an exception per request.
    if (context instanceof SslAuthenticationContext ssl && lastSubject != ANONYMOUS) {
      try {
        Principal peer = ssl.session().getPeerPrincipal();
        Subject subject = lastSubject;
        if (subject == null || !subject.peer().equals(peer)) {
          subject = new Subject(peer, commonName(peer.getName()));
          lastSubject = subject;
        }
        return subject.name();
      } catch (SSLPeerUnverifiedException e) {
        lastSubject = ANONYMOUS;
      }
    }
    return ANONYMOUS.name();
  }

  /** The most specific common name, or the whole distinguished name if it has none. */
  private static String commonName(String distinguishedName) {
    String name = distinguishedName;
    try {
      for (Rdn part : new LdapName(distinguishedName).getRdns()) {
        if (part.getType().equalsIgnoreCase("CN") && part.getValue() instanceof String value) {
          name = value;
        }
      }
      return name;
    } catch (InvalidNameException e) {
      return distinguishedName;
    }
  }
}

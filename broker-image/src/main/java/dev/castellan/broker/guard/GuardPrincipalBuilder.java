package dev.castellan.broker.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.broker.scram.ScramProvider;
import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.text.DistinguishedNames;
import java.nio.ByteBuffer;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.Map;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.sasl.SaslServer;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.KafkaPrincipalBuilder;
import org.apache.kafka.common.security.auth.PlaintextAuthenticationContext;
import org.apache.kafka.common.security.auth.SaslAuthenticationContext;
import org.apache.kafka.common.security.auth.SslAuthenticationContext;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.jspecify.annotations.Nullable;

/**
 * Names the caller of each request: a certificate by its common name, a SASL user by its user name.
 * Only a connection to the listeners INTERNAL and CONTROLLER can be a node, the operator, the
 * administrator, a worker of the backup or a restore.
 */
public final class GuardPrincipalBuilder implements KafkaPrincipalBuilder, Configurable {
  private static final String RESERVED = "castellan:";
  private static final String OPERATOR = RESERVED + "operator";
  private static final String NODE = RESERVED + "node";
  private static final String ADMIN = RESERVED + "admin";
  private static final byte FORMAT = 1;
  private static final int HEADER_BYTES = 4;

  // The bits of the header's last byte. Release 0.1.0 knows only the first.
  private static final int TOKEN = 1;
  private static final int REVOKED = 2;
  private static final int FOREIGN_CERTIFICATE = 4;

  private record Subject(Principal peer, String name, ClientCredential credential) {}

  private static final Subject ANONYMOUS =
      new Subject(
          KafkaPrincipal.ANONYMOUS, KafkaPrincipal.ANONYMOUS.getName(), ClientCredential.NONE);

  // Kafka makes a builder per connection, before the login, and may call it for every request.
  private final long connectedAt = System.nanoTime();
  private Map<String, ?> settings = Map.of();
  private @Nullable Subject lastSubject;
  private @Nullable ClientCredential login;

  @Override
  public void configure(Map<String, ?> settings) {
    this.settings = settings;
  }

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
      if (name.equals(ADMIN)) {
        return new GuardPrincipal(ADMIN, Role.ADMIN);
      }
      if (name.equals(BackupClients.WORKER)) {
        return new GuardPrincipal(name, Role.BACKUP);
      }
      if (name.equals(BackupClients.RESTORE)) {
        return new GuardPrincipal(name, Role.RESTORE);
      }
    }
    boolean posing =
        name.startsWith(RESERVED) || (name.equals(ANONYMOUS.name()) && hasToken(context));
    return new GuardPrincipal(
        posing ? "untrusted:" + name : name, Role.CLIENT, credential(name, context));
  }

  private static boolean hasToken(AuthenticationContext context) {
    return context instanceof SaslAuthenticationContext sasl
        && sasl.server().getMechanismName().equals(OAuthBearerLoginModule.OAUTHBEARER_MECHANISM);
  }

  private ClientCredential credential(String name, AuthenticationContext context) {
    if (context instanceof SaslAuthenticationContext sasl) {
      if (login == null) {
        login =
            hasToken(sasl)
                ? new TokenLogin(name, markers())
                : new PasswordLogin(name, loginAt(sasl.server()), markers());
      }
      return login;
    }
    Subject subject = lastSubject;
    return subject == null ? ClientCredential.NONE : subject.credential();
  }

  private MarkerAcls markers() {
    return SharedGuardState.acquired(settings).brokerMarkers();
  }

  private long loginAt(SaslServer server) {
    return server.getNegotiatedProperty(ScramProvider.LOGIN_AT) instanceof Long at
        ? at
        : connectedAt;
  }

  /**
   * A broker forwards requests without asking its authorizer, so the credential's state goes along.
   */
  @Override
  public byte[] serialize(KafkaPrincipal principal) {
    byte[] name = principal.getName().getBytes(UTF_8);
    int credential =
        (principal.tokenAuthenticated() ? TOKEN : 0)
            | (GuardPrincipal.isRevoked(principal) ? REVOKED : 0)
            | (GuardPrincipal.hasForeignCertificate(principal) ? FOREIGN_CERTIFICATE : 0);
    return ByteBuffer.allocate(HEADER_BYTES + name.length)
        .put(FORMAT)
        .put((byte) GuardPrincipal.roleOf(principal).ordinal())
        .put((byte) (GuardPrincipal.takeAutoCreating(principal) ? 1 : 0))
        .put((byte) credential)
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
    GuardPrincipal principal =
        new GuardPrincipal(
            name,
            roles[bytes[1]],
            new ClientCredential.Forwarded(
                (bytes[3] & REVOKED) != 0, (bytes[3] & FOREIGN_CERTIFICATE) != 0));
    if (bytes[2] == 1) {
      GuardPrincipal.markAutoCreating(principal);
    }
    principal.tokenAuthenticated((bytes[3] & TOKEN) != 0);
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
          String name = commonName(peer.getName());
          subject = new Subject(peer, name, certificate(name, ssl));
          lastSubject = subject;
        }
        return subject.name();
      } catch (SSLPeerUnverifiedException e) {
        lastSubject = ANONYMOUS;
      }
    }
    return ANONYMOUS.name();
  }

  private ClientCredential certificate(String name, SslAuthenticationContext ssl)
      throws SSLPeerUnverifiedException {
    return isInternal(ssl.listenerName())
        ? ClientCredential.NONE
        : new ClientCertificate(
            name, (X509Certificate) ssl.session().getPeerCertificates()[0], markers());
  }

  /** The most specific common name, or the whole distinguished name if it has none. */
  private static String commonName(String distinguishedName) {
    return DistinguishedNames.commonName(distinguishedName).orElse(distinguishedName);
  }
}

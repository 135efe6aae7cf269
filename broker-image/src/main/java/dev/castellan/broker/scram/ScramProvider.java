package dev.castellan.broker.scram;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.security.auth.SecurityProviderCreator;

/**
 * Named in {@code security.providers}, puts {@link RepeatedNonceServer} ahead of Kafka's own
 * SCRAM-SHA-512.
 */
public final class ScramProvider implements SecurityProviderCreator {
  /** A negotiated property: when the password was looked up, by {@link System#nanoTime}. */
  public static final String LOGIN_AT = "castellan.login.at";

  private static final String MECHANISM = "SCRAM-SHA-512";

  @Override
  public Provider getProvider() {
    return new Registration();
  }

  private static final class Registration extends Provider {
    private static final long serialVersionUID = 1L;

    Registration() {
      super("Castellan SCRAM", "1", "SCRAM-SHA-512 that accepts librdkafka before 2.6.1");
      put("SaslServerFactory." + MECHANISM, Factory.class.getName());
    }
  }

  /** Made by the JDK, by name. */
  public static final class Factory implements SaslServerFactory {
    @Override
    public SaslServer createSaslServer(
        String mechanism,
        String protocol,
        String serverName,
        Map<String, ?> settings,
        CallbackHandler credentials)
        throws SaslException {
      try {
        return new RepeatedNonceServer(settings, credentials);
      } catch (NoSuchAlgorithmException missing) {
        throw new SaslException("This Java runtime has no SHA-512", missing);
      }
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> settings) {
      return new String[] {MECHANISM};
    }
  }
}

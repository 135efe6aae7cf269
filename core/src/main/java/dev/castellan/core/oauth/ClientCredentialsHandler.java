package dev.castellan.core.oauth;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.SaslExtensions;
import org.apache.kafka.common.security.auth.SaslExtensionsCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;

/**
 * Gets a Kafka client's tokens by the client credentials grant, when a connection needs one.
 *
 * <p>Kafka's own handler follows redirects, and calls the provider while it holds a lock that every
 * new SASL client of the process needs, so one slow provider would delay all clusters.
 */
public final class ClientCredentialsHandler implements AuthenticateCallbackHandler {
  public static final String TOKEN_URL = SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
  public static final String CLIENT_ID = SaslConfigs.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID;
  public static final String CLIENT_SECRET =
      SaslConfigs.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET;
  public static final String SCOPE = SaslConfigs.SASL_OAUTHBEARER_SCOPE;

  // Kafka has no such settings. They start with "sasl.", so that no connector may override them.
  public static final String AUDIENCE = "sasl.castellan.audience";
  public static final String PROVIDER_CA = "sasl.castellan.provider.certificates";
  public static final String EXTENSION_PREFIX = "sasl.castellan.extension.";

  private static final Set<String> TOKEN_SETTINGS =
      Set.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET, SCOPE, AUDIENCE, PROVIDER_CA);

  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, String> extensions = new HashMap<>();

  @Override
  public void configure(
      Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {
    configs.forEach(
        (key, value) -> {
          if (key.startsWith(EXTENSION_PREFIX)) {
            extensions.put(key.substring(EXTENSION_PREFIX.length()), String.valueOf(value));
          } else if (TOKEN_SETTINGS.contains(key) && value != null) {
            settings.put(key, value instanceof Password hidden ? hidden.value() : value.toString());
          }
        });
  }

  @Override
  public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
    for (Callback callback : callbacks) {
      if (callback instanceof OAuthBearerTokenCallback asked) {
        asked.token(AccessTokenSource.of(settings).validToken());
      } else if (callback instanceof SaslExtensionsCallback asked) {
        asked.extensions(new SaslExtensions(extensions));
      } else {
        throw new UnsupportedCallbackException(callback);
      }
    }
  }

  @Override
  public void close() {}
}

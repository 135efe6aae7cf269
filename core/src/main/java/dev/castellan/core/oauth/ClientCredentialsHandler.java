package dev.castellan.core.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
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
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.jspecify.annotations.Nullable;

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

  /** For a provider that does not say how long its tokens last. */
  private static final long DEFAULT_LIFETIME_SECONDS = 60;

  /** A client tries each of its brokers again at once, and the provider is spared that. */
  private static final long RETRY_MS = 2_000;

  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, String> extensions = new HashMap<>();
  private @Nullable OAuthBearerToken token;
  private long renewAtMs;
  private String failure = "it has expired";

  @Override
  public void configure(
      Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {
    configs.forEach(
        (key, value) -> {
          if (key.startsWith(EXTENSION_PREFIX)) {
            extensions.put(key.substring(EXTENSION_PREFIX.length()), String.valueOf(value));
          } else if (key.startsWith("sasl.") && value != null) {
            settings.put(key, value instanceof Password hidden ? hidden.value() : value.toString());
          }
        });
  }

  @Override
  public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
    for (Callback callback : callbacks) {
      if (callback instanceof OAuthBearerTokenCallback asked) {
        asked.token(validToken());
      } else if (callback instanceof SaslExtensionsCallback asked) {
        asked.extensions(new SaslExtensions(extensions));
      } else {
        throw new UnsupportedCallbackException(callback);
      }
    }
  }

  @Override
  public void close() {}

  /** Renewed halfway through its life, and kept to its end while the provider fails. */
  private synchronized OAuthBearerToken validToken() throws IOException {
    long now = System.currentTimeMillis();
    if (now >= renewAtMs) {
      try {
        token = requestToken(now);
        renewAtMs = now + (token.lifetimeMs() - now) / 2;
      } catch (IOException failed) {
        failure = ProviderHttpClient.describe(failed);
        renewAtMs = System.currentTimeMillis() + RETRY_MS;
      }
    }
    if (token == null || token.lifetimeMs() <= System.currentTimeMillis()) {
      throw new IOException(
          "No OAuth token from %s: %s. Check the provider, and the OAuth keys of the client's Secret."
              .formatted(setting(TOKEN_URL), failure));
    }
    return token;
  }

  private OAuthBearerToken requestToken(long now) throws IOException {
    String credentials = encoded(CLIENT_ID) + ":" + encoded(CLIENT_SECRET);
    JsonNode answer =
        ProviderHttpClient.trusting(settings.get(PROVIDER_CA))
            .post(
                setting(TOKEN_URL),
                "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)),
                "grant_type=client_credentials"
                    + parameter("scope", SCOPE)
                    + parameter("audience", AUDIENCE));
    String value = answer.path("access_token").textValue();
    if (value == null || value.isEmpty()) {
      throw new IOException("its answer has no access_token");
    }
    long seconds = answer.path("expires_in").asInt();
    long expiresAt = now + 1000 * (seconds > 0 ? seconds : DEFAULT_LIFETIME_SECONDS);
    return new BasicOAuthBearerToken(value, Set.of(), expiresAt, setting(CLIENT_ID), now);
  }

  private String parameter(String name, String key) {
    return settings.containsKey(key) ? "&" + name + "=" + encoded(key) : "";
  }

  private String encoded(String key) {
    return URLEncoder.encode(setting(key), UTF_8);
  }

  private String setting(String key) {
    return settings.getOrDefault(key, "");
  }
}

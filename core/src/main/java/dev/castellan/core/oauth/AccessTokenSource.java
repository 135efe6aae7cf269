package dev.castellan.core.oauth;

import static dev.castellan.core.oauth.ClientCredentialsHandler.AUDIENCE;
import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_ID;
import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_SECRET;
import static dev.castellan.core.oauth.ClientCredentialsHandler.PROVIDER_CA;
import static dev.castellan.core.oauth.ClientCredentialsHandler.SCOPE;
import static dev.castellan.core.oauth.ClientCredentialsHandler.TOKEN_URL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.jspecify.annotations.Nullable;

/**
 * The current token for one set of client credentials. All of a process's clients share it, since
 * some live for only one reading, and providers limit or charge for each token.
 */
final class AccessTokenSource {
  /** For a provider that does not say how long its tokens last. */
  private static final long DEFAULT_LIFETIME_SECONDS = 60;

  /** A client tries each of its brokers again at once, and the provider is spared that. */
  private static final long RETRY_MS = 2_000;

  private static final Map<Map<String, String>, AccessTokenSource> SHARED =
      new ConcurrentHashMap<>();

  private final Map<String, String> settings;
  private final InstantSource clock;
  private @Nullable OAuthBearerToken token;
  private volatile long renewAtMs;
  private String failure = "it has expired";

  AccessTokenSource(Map<String, String> settings, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
  }

  /** Also forgets credentials that are no longer asked for. */
  static AccessTokenSource of(Map<String, String> settings) {
    AccessTokenSource source =
        SHARED.computeIfAbsent(
            Map.copyOf(settings), key -> new AccessTokenSource(key, InstantSource.system()));
    long longAgo = System.currentTimeMillis() - Duration.ofDays(1).toMillis();
    SHARED.values().removeIf(other -> other.renewAtMs != 0 && other.renewAtMs < longAgo);
    return source;
  }

  /** Renewed halfway through its life, and kept to its end while the provider fails. */
  synchronized OAuthBearerToken validToken() throws IOException {
    long now = clock.millis();
    if (now >= renewAtMs) {
      try {
        token = requestToken(now);
        renewAtMs = now + (token.lifetimeMs() - now) / 2;
      } catch (IOException failed) {
        failure = ProviderHttpClient.describe(failed);
        renewAtMs = clock.millis() + RETRY_MS;
      }
    }
    if (token == null || token.lifetimeMs() <= clock.millis()) {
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

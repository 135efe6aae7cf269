package dev.castellan.core.access;

import static dev.castellan.core.oauth.ClientCredentialsHandler.AUDIENCE;
import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_ID;
import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_SECRET;
import static dev.castellan.core.oauth.ClientCredentialsHandler.EXTENSION_PREFIX;
import static dev.castellan.core.oauth.ClientCredentialsHandler.PROVIDER_CA;
import static dev.castellan.core.oauth.ClientCredentialsHandler.SCOPE;
import static dev.castellan.core.oauth.ClientCredentialsHandler.TOKEN_URL;
import static org.apache.kafka.common.config.SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS;
import static org.apache.kafka.common.config.SaslConfigs.SASL_JAAS_CONFIG;
import static org.apache.kafka.common.config.SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS;
import static org.apache.kafka.common.config.SaslConfigs.SASL_MECHANISM;

import dev.castellan.core.oauth.ClientCredentialsHandler;
import dev.castellan.core.oauth.ProviderHttpClient;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;

/** The part of {@link ExternalSettings} that reads OAuth client credentials. */
final class ExternalOAuthSettings {
  private static final String CA_KEY = "oauth.ca.crt";
  private static final String AUDIENCE_KEY = "oauth.audience";
  static final List<String> KEYS =
      List.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET, SCOPE, AUDIENCE_KEY, CA_KEY);

  private static final Map<String, String> RENAMED_KEYS =
      Map.of(CA_KEY, PROVIDER_CA, AUDIENCE_KEY, AUDIENCE);
  private static final Map<String, String> JAAS_OPTIONS =
      Map.of("clientId", CLIENT_ID, "clientSecret", CLIENT_SECRET, "scope", SCOPE);
  private static final Pattern EXTENSION = Pattern.compile("extension_(?!auth$)[A-Za-z]+");

  /** Named by the files that Kafka services hand out. They are dropped, never loaded. */
  private static final Set<String> KAFKA_HANDLERS =
      Set.of(
          "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
          "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler");

  private ExternalOAuthSettings() {}

  /**
   * Removes the OAuth settings from those given, and returns what a client needs for them: nothing
   * unless they ask for OAuth.
   *
   * @throws InvalidAccessException when they are incomplete, or name a URL that is not allowed
   */
  static Map<String, String> take(Map<String, String> given, List<String> tokenUrls) {
    String mechanism = given.get(SASL_MECHANISM);
    boolean isNamed = ClientConfigText.OAUTHBEARER.equalsIgnoreCase(mechanism);
    if (!isNamed && KEYS.stream().noneMatch(given::containsKey)) {
      return Map.of();
    }
    if ((mechanism != null && !isNamed)
        || given.containsKey("username")
        || given.containsKey("password")) {
      throw new InvalidAccessException(
          "It has OAuth settings beside a username, a password or another sasl.mechanism. Keep one kind of login.");
    }
    String jaas = given.remove(SASL_JAAS_CONFIG);
    Map<String, String> settings = jaas == null ? new HashMap<>() : fromJaas(jaas);
    for (String key : KEYS) {
      String value = given.remove(key);
      if (value != null && !value.isEmpty()) {
        settings.put(RENAMED_KEYS.getOrDefault(key, key), value);
      }
    }
    KAFKA_HANDLERS.forEach(handler -> given.remove(SASL_LOGIN_CALLBACK_HANDLER_CLASS, handler));
    check(settings, tokenUrls);
    settings.put(SASL_MECHANISM, ClientConfigText.OAUTHBEARER);
    settings.put(SASL_JAAS_CONFIG, ClientConfigText.OAUTH_MODULE + " required;");
    settings.put(SASL_CLIENT_CALLBACK_HANDLER_CLASS, ClientCredentialsHandler.class.getName());
    return settings;
  }

  private static Map<String, String> fromJaas(String jaas) {
    String problem =
        "With OAuth, sasl.jaas.config must be one OAuthBearerLoginModule with only clientId, clientSecret, scope and extension_NAME. Remove all else.";
    AppConfigurationEntry entry = ExternalSettings.parseJaas(jaas, problem);
    if (!entry.getLoginModuleName().equals(ClientConfigText.OAUTH_MODULE)) {
      throw new InvalidAccessException(problem);
    }
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, ?> option : entry.getOptions().entrySet()) {
      String name = option.getKey();
      String key =
          EXTENSION.matcher(name).matches()
              ? name.replace("extension_", EXTENSION_PREFIX)
              : JAAS_OPTIONS.get(name);
      if (key == null) {
        throw new InvalidAccessException(problem);
      }
      settings.put(key, String.valueOf(option.getValue()));
    }
    return settings;
  }

  private static void check(Map<String, String> settings, List<String> tokenUrls) {
    for (String key : List.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET)) {
      if (!settings.containsKey(key)) {
        throw new InvalidAccessException("OAuth needs " + key + ". Add that key.");
      }
    }
    if (!tokenUrls.contains(settings.get(TOKEN_URL))) {
      throw new InvalidAccessException(
          TOKEN_URL
              + " is not among the chart's oauthTokenUrls. Have whoever installs the operator add it there, letter for letter.");
    }
    try {
      ProviderHttpClient.trusting(settings.get(PROVIDER_CA));
    } catch (IOException unreadable) {
      throw new InvalidAccessException(
          CA_KEY + " holds no PEM certificate. Correct it, or remove it for a public CA.");
    }
  }
}

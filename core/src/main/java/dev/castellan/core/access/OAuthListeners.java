package dev.castellan.core.access;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.oauth.ProviderHttpClient;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.OAuth;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.SaslConfigs;

/** Checks the field oauth of listeners, and turns it into broker settings. */
public final class OAuthListeners {
  /** Kafka ends a session after this, or when its token expires if that is sooner. */
  private static final Duration MAX_SESSION = Duration.ofHours(1);

  /** Kafka trims a setting, and replaces ${...} in it. */
  private static final Pattern ALTERED_BY_KAFKA = Pattern.compile("^\\s|\\s$|\\p{Cntrl}|\\$\\{");

  private OAuthListeners() {}

  /**
   * @throws SpecRefusedException with every problem
   */
  public static void check(List<ClientListener> listeners) {
    List<String> problems = new ArrayList<>();
    for (ClientListener listener : listeners) {
      Consumer<String> report = problem -> problems.add(listener.field() + "." + problem);
      OAuth oauth = listener.spec().oauth();
      boolean asked = listener.authentication() == Authentication.OAUTH;
      if (asked && oauth != null) {
        check(oauth, report);
      } else if (asked) {
        report.accept("oauth is missing. Give the provider's issuer and this cluster's audience.");
      } else if (oauth != null) {
        report.accept("oauth is set, but no token is asked for. Set authentication to oauth.");
      }
    }
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
  }

  /** The values by field, with the defaults filled in, and empty where there is none. */
  static Map<String, String> fields(OAuth oauth) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("oauth.issuer", Objects.toString(oauth.issuer(), ""));
    fields.put("oauth.audience", Objects.toString(oauth.audience(), ""));
    fields.put("oauth.principalClaim", principalClaim(oauth));
    fields.put("oauth.jwksUrl", Objects.toString(oauth.jwksUrl(), ""));
    fields.put("oauth.caSecret", Objects.toString(oauth.caSecret(), ""));
    return fields;
  }

  /** Without the listener's prefix. */
  static Map<String, String> settings(OAuth oauth) {
    Map<String, String> settings = new HashMap<>();
    settings.put("sasl.enabled.mechanisms", ClientConfigText.OAUTHBEARER);
    // Kafka does not look for this one under the mechanism's prefix.
    settings.put(
        SaslConfigs.SASL_OAUTHBEARER_JWT_VALIDATOR_CLASS,
        "dev.castellan.broker.oauth.TokenValidator");
    Map.of(
            SaslConfigs.SASL_JAAS_CONFIG,
            ClientConfigText.OAUTH_MODULE + " required;",
            "sasl.server.callback.handler.class",
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler",
            SaslConfigs.SASL_OAUTHBEARER_EXPECTED_ISSUER,
            oauth.issuer(),
            SaslConfigs.SASL_OAUTHBEARER_EXPECTED_AUDIENCE,
            oauth.audience(),
            SaslConfigs.SASL_OAUTHBEARER_SUB_CLAIM_NAME,
            principalClaim(oauth),
            SaslConfigs.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL,
            keysUrl(oauth),
            "connections.max.reauth.ms",
            Long.toString(MAX_SESSION.toMillis()))
        .forEach((key, value) -> settings.put("oauthbearer." + key, value));
    return settings;
  }

  private static String principalClaim(OAuth oauth) {
    return Objects.requireNonNullElse(oauth.principalClaim(), "sub");
  }

  private static String keysUrl(OAuth oauth) {
    return Objects.requireNonNullElseGet(
        oauth.jwksUrl(),
        () -> oauth.issuer().replaceFirst("/$", "") + ProviderHttpClient.DISCOVERY_PATH);
  }

  private static void check(OAuth oauth, Consumer<String> report) {
    List<String> problems = new ArrayList<>();
    fields(oauth)
        .forEach(
            (field, value) -> {
              if (value.isEmpty() && !field.matches("oauth\\.(jwksUrl|caSecret)")) {
                problems.add(field + " is missing or empty. Set it as the provider's tokens need.");
              } else if (ALTERED_BY_KAFKA.matcher(value).find()) {
                problems.add(
                    field
                        + " has '${', a control character or a space at one end, which Kafka would not keep. Remove that.");
              }
            });
    problems.forEach(report);
    if (!problems.isEmpty()) {
      return;
    }
    if (oauth.audience().contains(",")) {
      report.accept("oauth.audience has a comma. Give the one audience that names this cluster.");
    }
    String url = keysUrl(oauth);
    if (!isWebUrl(url)) {
      report.accept(
          oauth.jwksUrl() == null
              ? "oauth.issuer is no https:// or http:// URL, so its keys cannot be found. Correct it, or set jwksUrl."
              : "oauth.jwksUrl is no https:// or http:// URL, or holds a login. Correct it.");
    } else if (oauth.caSecret() != null && !url.startsWith("https://")) {
      report.accept(
          "oauth.caSecret is set, but the keys come over plain http. Use the provider's https:// URL.");
    }
  }

  private static boolean isWebUrl(String text) {
    try {
      String authority = new URI(text).getRawAuthority();
      return text.matches("https?://.+") && authority != null && !authority.contains("@");
    } catch (URISyntaxException malformed) {
      return false;
    }
  }
}

package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Converts a listener's authentication of the type oauth, or of the type custom with OAUTHBEARER.
 * An option that is not known here may keep clients out, so the listener is then left out.
 */
final class StrimziOAuthConverter {
  static final String PRINCIPAL_BUILDER =
      "io.strimzi.kafka.oauth.server.OAuthKafkaPrincipalBuilder";

  private static final Pattern JAAS_OPTION =
      Pattern.compile("([\\w.]+)\\s*=\\s*(?:\"([^\"]*)\"|([^\\s;\"]+))");
  private static final Pattern HANDLER =
      Pattern.compile(
          "io\\.strimzi\\.kafka\\.oauth\\.server\\.JaasServerOauthValidatorCallbackHandler"
              + "|org\\.apache\\.kafka\\.common\\.security\\.oauthbearer\\.OAuthBearerValidatorCallbackHandler");

  /** These patterns match an option's {@link #name}, "=", and its value. */
  private static final Pattern CONVERTED =
      Pattern.compile(
          "(?s)(type|validissueruri|expectedissuer|jwksendpointur[il]|usernameclaim|subclaimname|clientid|checkaudience"
              + "|expectedaudience|tlstrustedcertificates|ssltruststore\\w+|saslenabledmechanisms|saslservercallbackhandlerclass|sasljaasconfig)=.*"
              + "|(sasl|enableoauthbearer|accesstokenisjwt|checkissuer)=true|(enableplain|disabletlshostnameverification)=false");

  private static final Pattern WITHOUT_EFFECT_ON_CLIENTS =
      Pattern.compile(
          "(?s)(jwks\\w+|\\w+timeoutseconds|httpretr\\w+|enablemetrics|failfast|includeacceptheader|enableecdsa|configid"
              + "|maxsecondswithoutreauthentication|connectionsmaxreauthms|groupsclaim\\w*|checkaccesstokentype|unsecuredlogin\\w+"
              + "|client(secret|scope|audience|granttype)|tokenendpointuri|clockskewseconds|secrets)=.*");

  /** Without these, fewer clients get in. */
  private static final Pattern ADMITTING =
      Pattern.compile(
          "(?s)(fallbackusername\\w+|checkissuer|enableplain|disabletlshostnameverification|sslendpointidentificationalgorithm|plainsasl\\w+)=.*");

  /**
   * @param key as the file has it
   * @param field the option's own, or the JAAS line that holds it
   */
  private record Option(String key, String value, StrimziField field) {
    boolean is(Pattern kind) {
      return kind.matcher(name(key) + "=" + value).matches();
    }
  }

  private final StrimziField login;
  private final Map<String, Option> options = new LinkedHashMap<>();

  private StrimziOAuthConverter(StrimziField login) {
    this.login = login;
    for (StrimziField holder : List.of(login, login.get("listenerConfig"))) {
      holder.entries().forEach((key, field) -> add(key, field.peek(), field));
    }
    options.remove(name("listenerConfig"));
    Option jaas = options.get("sasljaasconfig");
    if (jaas != null) {
      JAAS_OPTION
          .matcher(jaas.value())
          .results()
          .forEach(
              one ->
                  add(
                      one.group(1),
                      Objects.requireNonNullElse(one.group(2), one.group(3)),
                      jaas.field()));
    }
  }

  /** False if the listener is left out. */
  static boolean convert(StrimziField from, ObjectNode listener) {
    StrimziOAuthConverter converter = new StrimziOAuthConverter(from.get("authentication"));
    Optional<String> obstacle = converter.obstacle();
    obstacle.ifPresentOrElse(from::unsupported, () -> converter.write(listener));
    return obstacle.isEmpty();
  }

  /** Whether a client's authentication gets its token for an id and a secret alone. */
  static boolean usesClientCredentials(StrimziField login) {
    if (login.get("type").peek().equals("custom")) {
      String config = login.get("config").node().toString();
      return login.get("config", "sasl.mechanism").peek().equals("OAUTHBEARER")
          && config.matches(".*client\\.?[sS]ecret.*")
          && !config.matches(".*(refresh\\.token|password\\.grant).*");
    }
    return login.get("type").peek().equals("oauth")
        && login.get("clientSecret").exists()
        && !login.get("refreshToken").or(login.get("username")).exists();
  }

  private void add(String key, String value, StrimziField field) {
    options.put(name(key), new Option(key, value, field));
  }

  /** One name for the field validIssuerUri and the JAAS option oauth.valid.issuer.uri. */
  private static String name(String key) {
    return key.replaceFirst("^(oauthbearer\\.)?(oauth\\.|sasl\\.oauthbearer\\.)?", "")
        .replace(".", "")
        .toLowerCase(Locale.ROOT);
  }

  /** The first of these that is set; empty if none is. */
  private String value(String... names) {
    for (String name : names) {
      Option option = options.get(name);
      if (option != null && !option.value().isEmpty()) {
        return option.value();
      }
    }
    return "";
  }

  private Optional<String> obstacle() {
    if (value("type").equals("custom")
        && !(value("saslenabledmechanisms").contains("OAUTHBEARER")
            && HANDLER.matcher(value("saslservercallbackhandlerclass")).matches())) {
      return Optional.of(
          "of the type custom, only OAUTHBEARER with Strimzi's or Kafka's own validator is converted.");
    }
    if (value("validissueruri", "expectedissuer").isEmpty()) {
      return Optional.of("it names no issuer, and Castellan always checks that.");
    }
    if (value("usernameclaim").startsWith("[")) {
      return Optional.of("the principal must be in a claim at the token's top level.");
    }
    return options.values().stream()
        .filter(
            one -> !one.is(CONVERTED) && !one.is(WITHOUT_EFFECT_ON_CLIENTS) && !one.is(ADMITTING))
        .findFirst()
        .map(
            one ->
                "Castellan has nothing like its %s, without which other clients could get in."
                    .formatted(one.key()));
  }

  private void write(ObjectNode listener) {
    login.take();
    ObjectNode oauth = listener.put("authentication", "oauth").putObject("oauth");
    oauth.put("issuer", value("validissueruri", "expectedissuer"));
    audience(oauth);
    String claim = value("usernameclaim", "subclaimname");
    if (!claim.isEmpty()) {
      oauth.put("principalClaim", claim);
    }
    String keys = value("jwksendpointuri", "jwksendpointurl");
    if (!keys.isEmpty()) {
      oauth.put("jwksUrl", keys);
    }
    trust(listener.path("name").asText(), oauth);
    for (Option option : options.values()) {
      if (!option.is(CONVERTED)) {
        String lacking = "Castellan has nothing like " + option.key() + ".";
        login
            .source()
            .note(
                option.is(ADMITTING)
                    ? ConversionNote.Kind.AFFECTS_CLIENTS
                    : ConversionNote.Kind.LEFT_OUT,
                option.field().path() + ": " + lacking);
      }
    }
    if (!value("saslenabledmechanisms").strip().matches("|OAUTHBEARER")) {
      login.get("listenerConfig", "sasl.enabled.mechanisms").unsupported("only OAUTHBEARER is.");
    }
  }

  private void audience(ObjectNode oauth) {
    String checked =
        value("checkaudience").equals("true") ? value("clientid") : value("expectedaudience");
    String audience = (checked.isEmpty() ? value("clientid") : checked).split(",", -1)[0].strip();
    oauth.put("audience", audience.isEmpty() ? "kafka" : audience);
    if (checked.isEmpty() || checked.contains(",")) {
      login
          .source()
          .note(
              ConversionNote.Kind.AFFECTS_CLIENTS,
              "%s: Castellan asks for one audience, so a token's aud must now have %s. Set oauth.audience to what yours have."
                  .formatted(login.path(), oauth.path("audience").asText()));
    }
  }

  private void trust(String listener, ObjectNode oauth) {
    List<StrimziField> trusted = login.get("tlsTrustedCertificates").items();
    if (trusted.size() == 1 && trusted.get(0).get("certificate").peek().equals("ca.crt")) {
      oauth.put("caSecret", trusted.get(0).get("secretName").peek());
    } else if (!trusted.isEmpty()
        || !value("ssltruststorelocation", "ssltruststorecertificates").isEmpty()) {
      String secret = login.source().name() + "-" + listener + "-oauth";
      oauth.put("caSecret", secret);
      login.changed("put the provider's CA in the key ca.crt of a new Secret, " + secret + ".");
    }
  }
}

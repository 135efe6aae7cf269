package dev.castellan.core.access;

import dev.castellan.core.launch.PropertiesText;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.jspecify.annotations.Nullable;

/**
 * Turns the Secret of spec.external into client settings. Whoever can write that Secret must gain
 * nothing in the operator's process, so only listed settings pass: none that names a class, a file
 * or a provider, and no URL but a token endpoint that the chart allows.
 */
public final class ExternalSettings {
  private static final String PROTOCOL = "security.protocol";
  private static final String MECHANISM = "sasl.mechanism";
  private static final String JAAS = "sasl.jaas.config";
  private static final String PROPERTIES_FILE = "client.properties";
  private static final Set<String> PROTOCOLS =
      Set.of("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL");
  private static final Map<String, String> LOGIN_MODULES =
      Map.of(
          "PLAIN",
          ClientConfigText.PLAIN_MODULE,
          "SCRAM-SHA-256",
          ClientConfigText.SCRAM_MODULE,
          ClientConfigText.SCRAM_SHA_512,
          ClientConfigText.SCRAM_MODULE);
  private static final Map<String, String> PEM_FILES =
      Map.of(
          "ca.crt", SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG,
          "tls.crt", SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG,
          "tls.key", SslConfigs.SSL_KEYSTORE_KEY_CONFIG);
  private static final Set<String> STORE_TYPES =
      Set.of(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, SslConfigs.SSL_KEYSTORE_TYPE_CONFIG);
  private static final Set<String> PASSED =
      Set.of(
          PROTOCOL,
          MECHANISM,
          "ssl.truststore.certificates",
          "ssl.keystore.certificate.chain",
          "ssl.keystore.key",
          "ssl.key.password",
          "ssl.endpoint.identification.algorithm",
          "ssl.protocol",
          "ssl.enabled.protocols",
          "ssl.cipher.suites",
          "client.dns.lookup");

  /**
   * Found in a KafkaUser's Secret and in the files that Kafka services hand out; of no use here.
   */
  private static final Set<String> IGNORED =
      Set.of(
          "bootstrap.servers",
          "kcat.conf",
          "client.id",
          "session.timeout.ms",
          "acks",
          "user.p12",
          "ca.p12",
          "p12.password",
          "user.password",
          "ca.password",
          "user.crt",
          "user.key");

  /**
   * A line of a broken properties file can be a password or part of a key, so only what looks like
   * a setting is named.
   */
  private static final Pattern NAMEABLE =
      Pattern.compile(
          "(ssl|sasl|config|metrics?|security|interceptor|client|request|default|bootstrap|socket|connections|reconnect|retry|metadata)(\\.[a-z0-9]+)+");

  private ExternalSettings() {}

  /** For a Secret that may name no OAuth provider. */
  public static Map<String, String> of(Map<String, String> secret) {
    return of(secret, List.of());
  }

  /**
   * The client settings for a Secret's keys: settings by their Kafka names, a client.properties
   * file, PEM files, username and password.
   *
   * @param tokenUrls the OAuth token endpoints that it may name
   * @throws InvalidAccessException when the Secret holds anything else, or is incomplete
   */
  public static Map<String, String> of(Map<String, String> secret, List<String> tokenUrls) {
    Map<String, String> given = flatten(secret);
    Map<String, String> oauth = ExternalOAuthSettings.take(given, tokenUrls);
    String username = given.remove("username");
    String password = given.remove("password");
    String jaas = given.remove(JAAS);
    for (String key : STORE_TYPES) {
      if (!"PEM".equals(Objects.requireNonNullElse(given.remove(key), "PEM"))) {
        throw new InvalidAccessException(
            key + " must be PEM. Give the certificates as ca.crt, tls.crt and tls.key.");
      }
    }
    for (String key : given.keySet()) {
      if (!PASSED.contains(key)) {
        boolean nameable = secret.containsKey(key) || NAMEABLE.matcher(key).matches();
        throw refusal(nameable ? key : "A line of " + PROPERTIES_FILE);
      }
    }
    boolean trusts = given.containsKey(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG);
    boolean hasKey = given.containsKey(SslConfigs.SSL_KEYSTORE_KEY_CONFIG);
    if (hasKey != given.containsKey(SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG)) {
      throw new InvalidAccessException("It has only one of tls.crt and tls.key. Give both.");
    }
    if (trusts) {
      given.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
    }
    if (hasKey) {
      given.put(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM");
    }
    // Unless told otherwise, a password never travels in the clear.
    String implied =
        !oauth.isEmpty() || jaas != null || username != null || password != null
            ? "SASL_SSL"
            : trusts || hasKey ? "SSL" : "PLAINTEXT";
    String protocol = given.getOrDefault(PROTOCOL, implied).toUpperCase(Locale.ROOT);
    if (!PROTOCOLS.contains(protocol)) {
      throw new InvalidAccessException(
          PROTOCOL + " is not one that Kafka has. Use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.");
    }
    given.put(PROTOCOL, protocol);
    if (protocol.startsWith("SASL_") && !oauth.isEmpty()) {
      given.putAll(oauth);
    } else if (protocol.startsWith("SASL_")) {
      putLogin(given, jaas, username, password);
    }
    return given;
  }

  private static Map<String, String> flatten(Map<String, String> secret) {
    Map<String, String> given;
    try {
      given =
          PropertiesText.read(
              secret.getOrDefault(PROPERTIES_FILE, "").replaceFirst("^\\uFEFF", ""));
    } catch (IllegalArgumentException malformed) {
      throw new InvalidAccessException(
          PROPERTIES_FILE
              + " has a malformed escape. Double each backslash that is meant literally.");
    }

    secret.forEach((key, value) -> given.put(PEM_FILES.getOrDefault(key, key), value));
    given.remove(PROPERTIES_FILE);
    given.keySet().removeAll(IGNORED);
    given.replaceAll(
        (key, value) ->
            key.endsWith("password") ? value.replaceFirst("\\r?\\n\\z", "") : value.strip());
    return given;
  }

  private static void putLogin(
      Map<String, String> settings,
      @Nullable String jaas,
      @Nullable String username,
      @Nullable String password) {
    Map<String, Object> login = new HashMap<>();
    String mechanism = ClientConfigText.SCRAM_SHA_512;
    if (jaas != null) {
      AppConfigurationEntry entry = passwordLogin(jaas);
      login.putAll(entry.getOptions());
      mechanism =
          entry.getLoginModuleName().equals(ClientConfigText.PLAIN_MODULE) ? "PLAIN" : mechanism;
    }
    mechanism = settings.getOrDefault(MECHANISM, mechanism).toUpperCase(Locale.ROOT);
    String module = LOGIN_MODULES.get(mechanism);
    if (module == null) {
      throw new InvalidAccessException(
          MECHANISM
              + " must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER; the others read files or run code. Use one of these, or mTLS.");
    }
    Object name = username != null ? username : login.get("username");
    Object secret = password != null ? password : login.get("password");
    if (name == null || secret == null) {
      throw new InvalidAccessException("SASL needs a username and a password. Add both keys.");
    }
    settings.put(MECHANISM, mechanism);
    settings.put(JAAS, ClientConfigText.jaas(module, name.toString(), secret.toString()));
  }

  private static AppConfigurationEntry passwordLogin(String jaas) {
    String problem =
        JAAS
            + " must be one PlainLoginModule or ScramLoginModule with only a username and a password. Give the keys username and password instead.";
    AppConfigurationEntry entry = parseJaas(jaas, problem);
    if (!LOGIN_MODULES.containsValue(entry.getLoginModuleName())
        || !Set.of("username", "password").containsAll(entry.getOptions().keySet())) {
      throw new InvalidAccessException(problem);
    }
    return entry;
  }

  /** Only parses: no class is loaded, and the text itself never reaches a client. */
  static AppConfigurationEntry parseJaas(String jaas, String problem) {
    try {
      return JaasContext.loadClientContext(Map.of(JAAS, new Password(jaas)))
          .configurationEntries()
          .get(0);
    } catch (IllegalArgumentException | KafkaException malformed) {
      throw new InvalidAccessException(problem);
    }
  }

  private static InvalidAccessException refusal(String what) {
    return new InvalidAccessException(
        what
            + " is not a connection setting that the operator accepts. Remove it. Accepted: ca.crt, tls.crt, tls.key, username, password, "
            + JAAS
            + ", "
            + String.join(", ", new TreeSet<>(PASSED))
            + ", "
            + String.join(", ", ExternalOAuthSettings.KEYS)
            + ".");
  }
}

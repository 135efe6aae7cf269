package dev.castellan.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a KafkaUser's Secret.
 *
 * @param protocol the value of security.protocol
 * @param ca what signs the listener's certificate; null when a public CA does
 */
public record UserSecretData(String protocol, String bootstrapServers, @Nullable String ca) {
  public static final String PASSWORD = "password";
  public static final String PROPERTIES = "client.properties";
  public static final String KEY_STORE = "user.p12";
  public static final String TRUST_STORE = "ca.p12";
  public static final String STORE_PASSWORD = "p12.password";

  private static final String JAAS = "sasl.jaas.config";

  /** The keys that only hold what others do, as PKCS12 or under Strimzi's names. */
  private static final Set<String> COPIES =
      Set.of(
          KEY_STORE,
          TRUST_STORE,
          STORE_PASSWORD,
          "user.password",
          "ca.password",
          "user.crt",
          "user.key");

  private static final Set<String> CERTIFICATES = Set.of("ca.crt", "tls.crt");

  /** kcat.conf only names these files, so it differs whenever anything else does. */
  private static final Set<String> WITH_CERTIFICATES =
      Set.of("ca.crt", "tls.crt", "tls.key", PROPERTIES);

  /** Whether two versions of a user's files differ in their certificates, and in nothing else. */
  public static boolean isRenewal(Map<String, String> before, Map<String, String> after) {
    Set<String> changed =
        originals(after).stream()
            .filter(file -> !Objects.equals(before.get(file), after.get(file)))
            .collect(Collectors.toSet());
    return originals(before).equals(originals(after))
        && WITH_CERTIFICATES.containsAll(changed)
        && changed.stream().anyMatch(CERTIFICATES::contains);
  }

  private static Set<String> originals(Map<String, String> files) {
    return files.keySet().stream()
        .filter(file -> !COPIES.contains(file) && !file.equals(JAAS))
        .collect(Collectors.toSet());
  }

  /** The same with the password of the PKCS12 stores, if there is anything to put in one. */
  public static Map<String, String> withStorePassword(Map<String, String> files, String password) {
    Map<String, String> all = new TreeMap<>(files);
    if (files.containsKey("ca.crt")) {
      all.putAll(Map.of(STORE_PASSWORD, password, "ca.password", password));
    }
    if (files.containsKey("tls.crt")) {
      all.putAll(Map.of(STORE_PASSWORD, password, "user.password", password));
    }
    return all;
  }

  /** kcat reads at most 512 bytes of a line. */
  private static final int MAX_PASSWORD_BYTES = 400;

  /** Why a password cannot be written to kcat.conf, which has no escapes; empty when it can. */
  public static Optional<String> passwordProblem(String password) {
    if (password.isEmpty() || password.getBytes(UTF_8).length > MAX_PASSWORD_BYTES) {
      return Optional.of("must have 1 to " + MAX_PASSWORD_BYTES + " bytes");
    }
    if (!password.equals(password.strip())
        || password
            .chars()
            .anyMatch(character -> Character.isISOControl(character) || character == 0xFFFD)) {
      return Optional.of(
          "must be UTF-8 text on one line, with no space or line break at either end (echo adds one; use printf)");
    }
    return Optional.empty();
  }

  public Map<String, String> scram(String username, String password) {
    String jaas = ClientConfigText.jaas(ClientConfigText.SCRAM_MODULE, username, password);
    return files(
        Map.of("username", username, PASSWORD, password, JAAS, jaas),
        Map.of("sasl.mechanism", ClientConfigText.SCRAM_SHA_512, JAAS, jaas),
        Map.of(
            "sasl.mechanism", ClientConfigText.SCRAM_SHA_512,
            "sasl.username", username,
            "sasl.password", password));
  }

  public Map<String, String> mtls(String key, String chain) {
    return files(
        Map.of("tls.key", key, "tls.crt", chain, "user.key", key, "user.crt", chain),
        Map.of(
            "ssl.keystore.type",
            "PEM",
            "ssl.keystore.key",
            key,
            "ssl.keystore.certificate.chain",
            chain),
        Map.of("ssl.key.location", "tls.key", "ssl.certificate.location", "tls.crt"));
  }

  private Map<String, String> files(
      Map<String, String> credentials, Map<String, String> forJava, Map<String, String> forKcat) {
    Map<String, String> files = new TreeMap<>(credentials);
    Map<String, String> java = new TreeMap<>(forJava);
    Map<String, String> kcat = new TreeMap<>(forKcat);
    List.of(files, java, kcat)
        .forEach(settings -> settings.put("bootstrap.servers", bootstrapServers));
    List.of(java, kcat).forEach(settings -> settings.put("security.protocol", protocol));
    if (ca != null) {
      files.put("ca.crt", ca);
      if (protocol.endsWith("SSL")) {
        java.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.certificates", ca));
        kcat.put("ssl.ca.location", "ca.crt");
      }
    }
    files.put(PROPERTIES, ClientConfigText.properties(java));
    files.put(
        "kcat.conf",
        kcat.entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue() + "\n")
            .collect(Collectors.joining()));
    return files;
  }
}

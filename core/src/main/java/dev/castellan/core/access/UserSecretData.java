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
 * @param ca what signs the listener's certificate; null when a public CA does
 */
public record UserSecretData(
    ClientListener listener, String bootstrapServers, @Nullable String ca) {
  public static final String PASSWORD = "password";

  private static final Set<String> CERTIFICATES = Set.of("ca.crt", "tls.crt");

  /** kcat.conf only names these files, so it differs whenever anything else does. */
  private static final Set<String> WITH_CERTIFICATES =
      Set.of("ca.crt", "tls.crt", "tls.key", "client.properties");

  /** Whether two versions of a user's files differ in their certificates, and in nothing else. */
  public static boolean isRenewal(Map<String, String> before, Map<String, String> after) {
    Set<String> changed =
        after.keySet().stream()
            .filter(file -> !Objects.equals(before.get(file), after.get(file)))
            .collect(Collectors.toSet());
    return before.keySet().equals(after.keySet())
        && WITH_CERTIFICATES.containsAll(changed)
        && changed.stream().anyMatch(CERTIFICATES::contains);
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
    return files(
        Map.of("username", username, PASSWORD, password),
        Map.of(
            "sasl.mechanism",
            ClientConfigText.SCRAM_SHA_512,
            "sasl.jaas.config",
            ClientConfigText.jaas(ClientConfigText.SCRAM_MODULE, username, password)),
        Map.of(
            "sasl.mechanism", ClientConfigText.SCRAM_SHA_512,
            "sasl.username", username,
            "sasl.password", password));
  }

  public Map<String, String> mtls(String key, String chain) {
    return files(
        Map.of("tls.key", key, "tls.crt", chain),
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
    List.of(java, kcat).forEach(settings -> settings.put("security.protocol", listener.protocol()));
    if (ca != null) {
      files.put("ca.crt", ca);
      if (listener.tls()) {
        java.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.certificates", ca));
        kcat.put("ssl.ca.location", "ca.crt");
      }
    }
    files.put("client.properties", ClientConfigText.properties(java));
    files.put(
        "kcat.conf",
        kcat.entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue() + "\n")
            .collect(Collectors.joining()));
    return files;
  }
}

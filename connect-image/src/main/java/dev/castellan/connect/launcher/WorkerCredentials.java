package dev.castellan.connect.launcher;

import dev.castellan.core.launch.PropertiesText;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * What the image's entrypoint writes to standard input. It is in no file, so no connector reads it.
 *
 * @param client the settings with which the worker reaches Kafka
 */
record WorkerCredentials(PKCS8EncodedKeySpec restKey, Map<String, String> client) {
  private static final Pattern INPUT =
      Pattern.compile(
          "\\s*-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----(.*)", Pattern.DOTALL);

  static WorkerCredentials parse(String input) {
    Matcher parts = INPUT.matcher(input);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "The REST API's key is not on standard input. Leave the container's command to the image.");
    }
    return new WorkerCredentials(
        new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(parts.group(1))),
        PropertiesText.read(parts.group(2)));
  }

  List<String> secretValues() {
    return Stream.of(
            "sasl.jaas.config",
            "ssl.keystore.key",
            "ssl.key.password",
            SaslConfigs.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET)
        .map(client::get)
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public String toString() {
    return "WorkerCredentials";
  }
}

package dev.castellan.core.access;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** The texts of client configuration files. Whatever a value holds, it stays one value. */
public final class ClientConfigText {
  public static final String SCRAM_SHA_512 = "SCRAM-SHA-512";
  public static final String SCRAM_MODULE =
      "org.apache.kafka.common.security.scram.ScramLoginModule";
  public static final String PLAIN_MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule";
  public static final String OAUTHBEARER = "OAUTHBEARER";
  public static final String OAUTH_MODULE =
      "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";

  private ClientConfigText() {}

  /** The value of sasl.jaas.config. */
  public static String jaas(String loginModule, String username, String password) {
    return loginModule
        + " required username="
        + quoted(username)
        + " password="
        + quoted(password)
        + ";";
  }

  /** A Java properties file, in ASCII, and the same for the same settings. */
  public static String properties(Map<String, String> settings) {
    Properties properties = new Properties();
    properties.putAll(settings);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      properties.store(bytes, null);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    // Properties escapes more than it must, and people read this file.
    return bytes
        .toString(StandardCharsets.US_ASCII)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .sorted()
        .map(line -> line.replaceAll("\\\\([:=])|(\\\\.)", "$1$2") + "\n")
        .collect(Collectors.joining());
  }

  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}

package dev.castellan.core.connect.pod;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings through which a connector would get at its worker's login or files, as far as the
 * text shows. No message quotes the value, which may be a Secret's.
 */
public final class ConnectorConfigRules {
  /** Why a source connector may not have errors.tolerance: all. */
  public static final String SOURCE_DROPS_RECORDS =
      "With all, a source connector drops every record that Kafka refuses, as for a missing ACL or a deleted topic, and never reads it again. Remove it; to leave records out, use a Filter transformation.";

  private static final Pattern OVERRIDE =
      Pattern.compile("(?:producer|consumer|admin)\\.override\\.(.*)");

  /** With another address, mechanism or trust, a client would hand the worker's login over. */
  private static final Pattern CONNECTION =
      Pattern.compile("(bootstrap|security|sasl|ssl)\\..*|metric\\.reporters");

  private static final Pattern PROVIDERS = Pattern.compile("(.*\\.)?config\\.providers(\\..*)?");
  private static final Pattern FILE_URL = Pattern.compile("(?<![\\w.-])file:(/|\\.\\.?/)");

  /** Lets a database server ask for any file of its client. */
  private static final Pattern LOCAL_INFILE =
      Pattern.compile("allow(load|urlin)?localinfile(inpath)?\\s*=\\s*(?!false)");

  private static final Pattern LOGIN_MODULE =
      Pattern.compile(
          "([^\\s;]+)\\s+(required|requisite|sufficient|optional)\\b", Pattern.CASE_INSENSITIVE);

  /** Others read files, or load code from a directory server. */
  private static final Set<String> LOGIN_MODULES =
      Set.of(
          "org.apache.kafka.common.security.scram.ScramLoginModule",
          "org.apache.kafka.common.security.plain.PlainLoginModule",
          "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule",
          "software.amazon.msk.auth.iam.IAMLoginModule");

  private ConnectorConfigRules() {}

  /** Why the setting is refused, as a sentence that can follow its key; empty if it is allowed. */
  public static Optional<String> problem(String key, String value) {
    Matcher override = OVERRIDE.matcher(key);
    if (override.matches() && isConnectionSetting(override.group(1))) {
      return Optional.of(
          "This would change where or how the worker's own login is used. Remove it; for another cluster or login, use another KafkaConnect.");
    }
    if (key.equals("consumer.override.allow.auto.create.topics") && !value.equals("false")) {
      return Optional.of("A sink could bring a deleted topic back. Remove it.");
    }
    if (PROVIDERS.matcher(key).matches()) {
      return Optional.of("A config provider could read the worker's files. Use spec.configFrom.");
    }
    if (key.endsWith("sasl.jaas.config") && !hasOnlyKnownLoginModules(value)) {
      return Optional.of(
          "This login module could read the worker's files. Use Kafka's ScramLoginModule, PlainLoginModule or OAuthBearerLoginModule.");
    }
    String text = decoded(value).toLowerCase(Locale.ROOT);
    if (FILE_URL.matcher(text).find()) {
      return Optional.of(
          "A file: URL would read the worker's files. Give the content through spec.configFrom, or a path below /mnt.");
    }
    if (LOCAL_INFILE.matcher(key.toLowerCase(Locale.ROOT) + "=" + text).find()) {
      return Optional.of("LOAD DATA LOCAL lets the database read the worker's files. Remove it.");
    }
    return Optional.empty();
  }

  /** Whether a Kafka client's setting decides who gets its login. */
  public static boolean isConnectionSetting(String key) {
    return CONNECTION.matcher(key).matches();
  }

  /** As a JDBC driver reads the options of a URL. */
  public static String decoded(String value) {
    return URLDecoder.decode(
        value.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), StandardCharsets.UTF_8);
  }

  private static boolean hasOnlyKnownLoginModules(String jaas) {
    // Kafka takes exactly one module, and also reads comments and quoted names before it.
    Matcher module = LOGIN_MODULE.matcher(jaas.strip());
    return jaas.isBlank() || (module.lookingAt() && LOGIN_MODULES.contains(module.group(1)));
  }
}

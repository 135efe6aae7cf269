package dev.castellan.core.marker;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Kafka's ACL operations and resource types by name, for the guard and the operator alike. */
public final class AclNames {
  private static final Map<String, Set<String>> IMPLIED_BY =
      Map.of(
          "DESCRIBE", Set.of("READ", "WRITE", "DELETE", "ALTER"),
          "DESCRIBE_CONFIGS", Set.of("ALTER_CONFIGS"));
  private static final Pattern WORD_BREAK = Pattern.compile("_(.)");

  private AclNames() {}

  /** Whether an ACL that allows one operation allows the other too. */
  public static boolean covers(String granted, String asked) {
    return granted.equals("ALL")
        || granted.equals(asked)
        || IMPLIED_BY.getOrDefault(asked, Set.of()).contains(granted);
  }

  /** As a KafkaUser's access spells it, such as {@code describeConfigs}. */
  public static String camel(Enum<?> constant) {
    return WORD_BREAK
        .matcher(constant.name().toLowerCase(Locale.ROOT))
        .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }
}

package dev.castellan.core.access;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.marker.ClientText;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads and checks spec.superUsers. */
public final class SuperUserNames {
  private record Rule(Pattern refused, String problem) {
    Rule(String refused, String problem) {
      this(Pattern.compile(refused), problem);
    }
  }

  private static final List<Rule> RULES =
      List.of(
          new Rule("^\\s*$", "is empty. Give a name, or remove it."),
          new Rule(
              "^\\s|\\s$|\\p{Cntrl}",
              "has a control character, or a space at one end, which Kafka would drop. Remove that."),
          new Rule(
              ";|\\$\\{",
              "has a ';' or '${', which Kafka would not read as part of a name. List each name by itself, or give this one ACLs through a KafkaUser."),
          new Rule("^User:", "starts with User:. Give only the name."),
          new Rule(
              "(?i)(^|[,+]\\s*)CN=",
              "is a distinguished name, but a certificate counts by its common name. Give only what follows CN=."),
          new Rule(
              "^\\*$", "is no pattern here. Name each user, or set spec.authorization to none."),
          new Rule(
              "^(untrusted:)?castellan:",
              "is reserved for Castellan's own parts. Choose another name."));

  private SuperUserNames() {}

  /** Sorted, so that another order restarts no node. */
  static List<String> of(KafkaClusterSpec spec) {
    return declared(spec).stream().distinct().sorted().toList();
  }

  /**
   * @throws SpecRefusedException for a name that could not mean what it says
   */
  public static void check(KafkaClusterSpec spec) {
    List<String> names = declared(spec);
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      Optional<Rule> broken =
          RULES.stream().filter(rule -> rule.refused().matcher(name).find()).findFirst();
      if (broken.isPresent()) {
        throw new SpecRefusedException(
            "spec.superUsers[%d], %s, %s"
                .formatted(i, ClientText.quote(name), broken.get().problem()));
      }
    }
  }

  private static List<String> declared(KafkaClusterSpec spec) {
    return Objects.requireNonNullElse(spec.superUsers(), List.<String>of()).stream()
        .map(name -> Objects.requireNonNullElse(name, ""))
        .toList();
  }
}

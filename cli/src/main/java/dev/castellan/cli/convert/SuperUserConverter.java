package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;

/**
 * Carries over a Kafka's superUsers. Strimzi tells the certificate CN=ann from the login ann, and
 * Castellan calls both ann, so an entry is left out where it would reach a second client.
 */
final class SuperUserConverter {
  private SuperUserConverter() {}

  static void convert(StrimziResource kafka, StrimziSetup setup, ObjectNode spec) {
    List<String> logins = spec.path("listeners").findValuesAsText("authentication");
    for (StrimziField entry : entries(kafka)) {
      String principal = entry.text();
      boolean certificate = principal.contains("CN=");
      String name = principal.replaceFirst("^CN=", "");
      Optional<StrimziResource> other =
          setup.usersOf(kafka).stream()
              .filter(user -> user.name().equals(name) && !includes(kafka, user))
              .findFirst();
      if (principal.startsWith("User:")) {
        entry.leaveOut("Strimzi adds User: itself, so this entry named no client.");
      } else if (certificate ? !logins.contains("mtls") : !hasLogin(logins, name)) {
        entry.leaveOut("no converted listener gives a client this name.");
      } else if (certificate && name.matches(".*[,+=\\\\].*|ANONYMOUS")) {
        entry.unsupported(
            "Castellan names a certificate by its common name alone, which others may share. Add that name to spec.superUsers if none does.");
      } else if (other.isPresent()) {
        entry.unsupported(
            "it would make a super user of the KafkaUser %s, which is none now, since its principal is %s."
                .formatted(name, StrimziUserConverter.principal(other.get())));
      } else if (certificate
          && logins.contains("oauth")
          && setup.usersOf(kafka).stream().noneMatch(user -> user.name().equals(name))) {
        entry.unsupported(
            "a token of the name %s would be a super user too. Add a KafkaUser of that name with tls, which keeps such tokens out."
                .formatted(name));
      } else if (!certificate
          && spec.path("listeners").findValue("clientCaSecret") != null
          && entries(kafka).stream().noneMatch(one -> one.peek().equals("CN=" + name))) {
        entry.unsupported(
            "a certificate for CN=%s from the clients' CA would be a super user too. Add the name to spec.superUsers if that CA signs none."
                .formatted(name));
      } else if (!name.isEmpty()
          && spec.path("superUsers").valueStream().noneMatch(one -> one.asText().equals(name))) {
        spec.withArrayProperty("superUsers").add(name);
        entry.changed(
            "it becomes %s, which counts for a password, a token and a certificate's common name alike. Give no other client that name."
                .formatted(name));
      }
    }
  }

  /** Whether the KafkaUser is a super user in Strimzi's Kafka. */
  static boolean includes(StrimziResource kafka, StrimziResource user) {
    return entries(kafka).stream()
        .anyMatch(entry -> entry.peek().equals(StrimziUserConverter.principal(user)));
  }

  private static List<StrimziField> entries(StrimziResource kafka) {
    return kafka.spec().get("kafka", "authorization", "superUsers").items();
  }

  private static boolean hasLogin(List<String> logins, String name) {
    return name.equals("ANONYMOUS")
        ? logins.contains("none")
        : logins.contains("scram-sha-512") || logins.contains("oauth");
  }
}

package dev.castellan.core.access;

import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a KafkaUser's principal, and the fields that depend on its authentication. */
public final class UserPrincipalValidation {
  /** What can stand in a certificate, a JAAS line and kcat.conf alike. */
  private static final Pattern WITH_CREDENTIALS = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9._@-]*");

  /** Everyone, Castellan's own identities, and the clients that claim to be one of those. */
  private static final Pattern RESERVED = Pattern.compile("\\*|(castellan|untrusted):.*");

  private UserPrincipalValidation() {}

  /**
   * @throws InvalidAccessException naming the field
   */
  static void check(KafkaUserSpec spec, String principal) {
    if (!spec.hasCredentials()) {
      checkOtherLogin(spec, principal);
    } else if (!WITH_CREDENTIALS.matcher(principal).matches()) {
      throw new InvalidAccessException(
          "spec.principalName must start with a letter or digit, and hold only those, '.', '_', '@' and '-'. For a certificate, give its common name without CN=. Other names need authentication: none.");
    } else if (spec.passwordSecret() != null
        && spec.authentication() == KafkaUserSpec.Authentication.MTLS) {
      throw new InvalidAccessException(
          "spec.passwordSecret is set, but an mtls user has no password. Remove it, or set authentication to scram-sha-512.");
    }
  }

  private static void checkOtherLogin(KafkaUserSpec spec, String principal) {
    if (principal.isEmpty() || !principal.equals(PrintableText.of(principal.strip()))) {
      throw new InvalidAccessException(
          "spec.principalName must be printable text on one line, with no space at either end. Create the resource with the name that its clients log in under.");
    }
    if (RESERVED.matcher(principal).matches()) {
      throw new InvalidAccessException(
          "spec.principalName is reserved: * stands for everyone, and names that start with castellan: or untrusted: are Castellan's. Create the resource with the name of one client.");
    }
    if (principal.startsWith("User:")) {
      throw new InvalidAccessException(
          "spec.principalName starts with User:, which the operator adds. Create the resource without that prefix.");
    }
    refuseIfSet("passwordSecret", spec.passwordSecret());
    refuseIfSet("listener", spec.listener());
    refuseIfSet("secretTemplate", spec.secretTemplate());
  }

  private static void refuseIfSet(String field, @Nullable Object value) {
    if (value != null) {
      throw new InvalidAccessException(
          "spec.%s is set, but a user with authentication: none gets no credentials and no Secret. Remove it, or choose another authentication."
              .formatted(field));
    }
  }
}

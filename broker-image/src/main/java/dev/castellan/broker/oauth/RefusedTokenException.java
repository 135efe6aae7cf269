package dev.castellan.broker.oauth;

import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.security.oauthbearer.JwtValidatorException;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.UnresolvableKeyException;

/** A refusal as one line of the log. Kafka's own can quote the whole token, which may be valid. */
final class RefusedTokenException extends JwtValidatorException {
  private static final long serialVersionUID = 1L;
  private static final String EXPIRED = "it has expired";
  private static final String UNKNOWN_KEY = "none of the provider's keys has signed it";
  private static final Map<Integer, String> REASONS =
      Map.of(
          ErrorCodes.EXPIRED, EXPIRED,
          ErrorCodes.EXPIRATION_MISSING, "it has no exp",
          ErrorCodes.ISSUED_AT_MISSING, "it has no iat",
          ErrorCodes.NOT_YET_VALID, "it is not valid yet",
          ErrorCodes.AUDIENCE_MISSING, "it has no aud",
          ErrorCodes.AUDIENCE_INVALID, "its aud lacks the listener's oauth.audience",
          ErrorCodes.ISSUER_MISSING, "it has no iss",
          ErrorCodes.ISSUER_INVALID, "its iss is not the listener's oauth.issuer",
          ErrorCodes.SIGNATURE_INVALID, UNKNOWN_KEY);

  private final boolean mayHaveNewKey;

  private RefusedTokenException(String reason) {
    super("Refused an OAuth token: " + reason + ".");
    mayHaveNewKey = reason.equals(UNKNOWN_KEY);
  }

  static RefusedTokenException expired() {
    return new RefusedTokenException(EXPIRED);
  }

  static RefusedTokenException notAnAccessToken(String claim) {
    return new RefusedTokenException(
        "its %s marks it as an ID or refresh token; the client must send its access token"
            .formatted(claim));
  }

  static RefusedTokenException of(JwtValidatorException failure) {
    if (!(failure.getCause() instanceof InvalidJwtException invalid)) {
      return new RefusedTokenException(
          "it is no signed JWT, or has no text in the listener's oauth.principalClaim");
    }
    if (invalid.getCause() instanceof UnresolvableKeyException) {
      return new RefusedTokenException(UNKNOWN_KEY);
    }
    return new RefusedTokenException(
        invalid.getErrorDetails().stream()
            .map(error -> REASONS.getOrDefault(error.getErrorCode(), "it is unsigned or malformed"))
            .distinct()
            .collect(Collectors.joining(", and ")));
  }

  boolean mayHaveNewKey() {
    return mayHaveNewKey;
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}

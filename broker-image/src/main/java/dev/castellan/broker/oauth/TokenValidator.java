package dev.castellan.broker.oauth;

import java.io.IOException;
import java.security.Key;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.oauthbearer.DefaultJwtValidator;
import org.apache.kafka.common.security.oauthbearer.JwtValidator;
import org.apache.kafka.common.security.oauthbearer.JwtValidatorException;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.internals.secured.ConfigurationUtils;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.jwx.JsonWebStructure;
import org.jose4j.keys.resolvers.JwksVerificationKeyResolver;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/** Kafka's own check of a token, with the keys that {@link JwksCache} holds. */
public final class TokenValidator implements JwtValidator {
  /** Where Keycloak and Cognito say what a token is for. */
  private static final List<String> TYPE_CLAIMS = List.of("typ", "token_use");

  /** An offline token is Keycloak's refresh token that outlasts a session. */
  private static final Set<String> OTHER_TYPES = Set.of("id", "refresh", "offline");

  private static final JwtConsumer CLAIMS_READER =
      new JwtConsumerBuilder()
          .setSkipAllValidators()
          .setDisableRequireSignature()
          .setSkipSignatureVerification()
          .build();

  private final JwtValidator kafka = new DefaultJwtValidator(this::keyOf);
  private @Nullable JwksCache keys;

  @Override
  public void configure(
      Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {
    kafka.configure(configs, mechanism, entries);
    ConfigurationUtils listener = new ConfigurationUtils(configs, mechanism);
    keys =
        JwksCache.acquire(
            new JwksEndpoint(
                listener.validateString(SaslConfigs.SASL_OAUTHBEARER_EXPECTED_ISSUER),
                listener.validateString(SaslConfigs.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL),
                (String) configs.get(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)));
  }

  @Override
  public OAuthBearerToken validate(String token) {
    JwksCache cache = Objects.requireNonNull(keys);
    if (cache.current() == null) {
      // Kafka then drops the connection, and the client tries again. A refusal would end it.
      throw new KafkaException("The OAuth provider's keys have not been read yet");
    }
    try {
      return validateWithCurrentKeys(token);
    } catch (RefusedTokenException refused) {
      if (!refused.mayHaveNewKey()) {
        throw refused;
      }
      // A token's header names its key.
      if (!cache.refresh(token.split("\\.", 2)[0])) {
        // The client tries again, as above, and the keys are read meanwhile.
        throw new KafkaException(
            "No known key has signed the OAuth token, and the keys are being read again");
      }
      return validateWithCurrentKeys(token);
    }
  }

  @Override
  public void close() throws IOException {
    if (keys != null) {
      keys.release();
      keys = null;
    }
    kafka.close();
  }

  private OAuthBearerToken validateWithCurrentKeys(String token) {
    OAuthBearerToken valid;
    try {
      valid = kafka.validate(token);
    } catch (JwtValidatorException invalid) {
      throw RefusedTokenException.of(invalid);
    }
    // Kafka allows for clocks that differ, but would end this session at its first request.
    if (valid.lifetimeMs() <= System.currentTimeMillis()) {
      throw RefusedTokenException.expired();
    }
    requireAccessToken(token);
    return valid;
  }

  /** A provider signs its other tokens with the same keys, and they can have the same audience. */
  private static void requireAccessToken(String verified) {
    JwtClaims claims;
    try {
      claims = CLAIMS_READER.processToClaims(verified);
    } catch (InvalidJwtException invalid) {
      throw RefusedTokenException.of(new JwtValidatorException(invalid));
    }
    for (String claim : TYPE_CLAIMS) {
      if (claims.getClaimValue(claim) instanceof String type
          && OTHER_TYPES.contains(type.toLowerCase(Locale.ROOT))) {
        throw RefusedTokenException.notAnAccessToken(claim);
      }
    }
  }

  private Key keyOf(JsonWebSignature signature, List<JsonWebStructure> enclosing)
      throws UnresolvableKeyException {
    var resolver = new JwksVerificationKeyResolver(Objects.requireNonNull(keys).current());
    resolver.setDisambiguateWithVerifySignature(true);
    return resolver.resolveKey(signature, enclosing);
  }
}

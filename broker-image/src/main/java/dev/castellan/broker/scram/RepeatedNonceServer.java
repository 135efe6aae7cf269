package dev.castellan.broker.scram;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslServer;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's SCRAM server, for clients that repeat their own nonce too.
 *
 * <p>Before 2.6.1, librdkafka puts its nonce in front of the server's, which already begins with
 * it. Kafka 3.9 accepts that and Kafka 4 does not. This class restates exactly that one form as the
 * standard one, and Kafka still decides. The proof has to cover the server's fresh nonce either
 * way, so none can be replayed.
 */
final class RepeatedNonceServer extends ScramSaslServer {
  private static final Pattern CLIENT_FIRST = Pattern.compile("n,[^,]*,(n=[^,]*,r=([^,]+).*)");

  /** A proof of SHA-512 has 64 bytes. */
  private static final Pattern CLIENT_FINAL =
      Pattern.compile("(c=[^,]*,r=)([^,]+),p=([A-Za-z0-9+/]{86}==)");

  private final ScramFormatter formatter = new ScramFormatter(ScramMechanism.SCRAM_SHA_512);
  private final AtomicReference<@Nullable ScramCredential> credential;
  private long loginAt;
  private String clientFirst = "";
  private String serverFirst = "";

  RepeatedNonceServer(Map<String, ?> settings, CallbackHandler credentials)
      throws NoSuchAlgorithmException {
    this(settings, credentials, new AtomicReference<>());
  }

  /** Kafka keeps the credential that it looks up to itself, so it is taken from the callback. */
  private RepeatedNonceServer(
      Map<String, ?> settings,
      CallbackHandler credentials,
      AtomicReference<@Nullable ScramCredential> lookedUp)
      throws NoSuchAlgorithmException {
    super(
        ScramMechanism.SCRAM_SHA_512,
        settings,
        callbacks -> {
          credentials.handle(callbacks);
          for (Callback callback : callbacks) {
            if (callback instanceof ScramCredentialCallback found) {
              lookedUp.set(found.scramCredential());
            }
          }
        });
    credential = lookedUp;
  }

  @Override
  public byte[] evaluateResponse(byte[] response) throws SaslException {
    if (serverFirst.isEmpty()) {
      loginAt = System.nanoTime();
      byte[] challenge = super.evaluateResponse(response);
      clientFirst = new String(response, UTF_8);
      serverFirst = new String(challenge, UTF_8);
      return challenge;
    }
    ScramCredential keys = credential.getAndSet(null);
    Matcher first = CLIENT_FIRST.matcher(clientFirst);
    Matcher last = CLIENT_FINAL.matcher(new String(response, UTF_8));
    String nonce = serverFirst.substring("r=".length(), serverFirst.indexOf(','));
    if (keys == null
        || !first.matches()
        || !last.matches()
        || !last.group(2).equals(first.group(2) + nonce)) {
      return super.evaluateResponse(response);
    }
    String standard = last.group(1) + nonce;
    byte[] asSigned =
        ScramFormatter.authMessage(first.group(1), serverFirst, last.group(1) + last.group(2))
            .getBytes(UTF_8);
    byte[] asExpected =
        ScramFormatter.authMessage(first.group(1), serverFirst, standard).getBytes(UTF_8);
    try {
      // A proof is the client's key XOR a signature, so a wrong one stays wrong under another.
      byte[] claimedKey =
          ScramFormatter.xor(
              Base64.getDecoder().decode(last.group(3)),
              formatter.hmac(keys.storedKey(), asSigned));
      byte[] proof = ScramFormatter.xor(claimedKey, formatter.hmac(keys.storedKey(), asExpected));
      super.evaluateResponse(
          (standard + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8));
      return ("v=" + Base64.getEncoder().encodeToString(formatter.hmac(keys.serverKey(), asSigned)))
          .getBytes(UTF_8);
    } catch (InvalidKeyException unusable) {
      throw new SaslException("The stored credential is unusable", unusable);
    }
  }

  @Override
  public @Nullable Object getNegotiatedProperty(String name) {
    return name.equals(ScramProvider.LOGIN_AT)
        ? (Object) loginAt
        : super.getNegotiatedProperty(name);
  }
}

package dev.castellan.broker.scram;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatedNonceServerTest {
  private static final String FIRST = "n=alice,r=mine";

  private final ScramFormatter formatter = new ScramFormatter(ScramMechanism.SCRAM_SHA_512);
  private final ScramCredential stored = formatter.generateCredential("right", 4096);
  private final CallbackHandler credentials =
      callbacks -> ((ScramCredentialCallback) callbacks[1]).scramCredential(stored);
  private final SaslServer server = new RepeatedNonceServer(Map.of(), credentials);

  private record Answer(byte[] message, String expectedReply) {}

  RepeatedNonceServerTest() throws NoSuchAlgorithmException {}

  @ParameterizedTest
  @ValueSource(strings = {"", "mine"})
  void theRightPasswordPassesAndTheServerProvesItself(String prefix) throws Exception {
    Answer answer = answer(server, prefix, "right");
    assertThat(new String(server.evaluateResponse(answer.message()), UTF_8))
        .isEqualTo(answer.expectedReply());
    assertThat(server.getAuthorizationID()).isEqualTo("alice");
  }

  @ParameterizedTest
  @CsvSource({"'', wrong", "mine, wrong", "other, right", "minemine, right"})
  void aWrongPasswordOrAnyOtherNonceIsRefused(String prefix, String password) throws Exception {
    assertRefused(server, answer(server, prefix, password));
  }

  @Test
  void anAnswerIsGoodForItsOwnExchangeOnly() throws Exception {
    Answer earlier = answer(new RepeatedNonceServer(Map.of(), credentials), "mine", "right");
    answer(server, "mine", "right");
    assertRefused(server, earlier);
  }

  @Test
  void kafkaAloneRefusesTheRepeatedNonce() throws Exception {
    SaslServer kafka = new ScramSaslServer(ScramMechanism.SCRAM_SHA_512, Map.of(), credentials);
    assertRefused(kafka, answer(kafka, "mine", "right"));
  }

  private static void assertRefused(SaslServer by, Answer answer) {
    assertThatThrownBy(() -> by.evaluateResponse(answer.message()))
        .isInstanceOf(SaslException.class);
    assertThat(by.isComplete()).isFalse();
  }

  /** Starts an exchange, and answers the challenge with a text put before its nonce. */
  private Answer answer(SaslServer to, String prefix, String password) throws Exception {
    String challenge = new String(to.evaluateResponse(("n,," + FIRST).getBytes(UTF_8)), UTF_8);
    String last = "c=biws,r=" + prefix + challenge.substring(2, challenge.indexOf(','));
    byte[] signed = String.join(",", FIRST, challenge, last).getBytes(UTF_8);
    byte[] salted = formatter.saltedPassword(password, stored.salt(), stored.iterations());
    byte[] key = formatter.clientKey(salted);
    byte[] proof = ScramFormatter.xor(key, formatter.hmac(formatter.storedKey(key), signed));
    return new Answer(
        (last + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8),
        "v="
            + Base64.getEncoder()
                .encodeToString(formatter.hmac(formatter.serverKey(salted), signed)));
  }
}

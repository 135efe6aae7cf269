package dev.castellan.core.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeLogLimitTest {
  private final HandshakeLogLimit limit = new HandshakeLogLimit();

  /** In each line, # is what changes from one attempt to the next. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [SocketServer nodeId=0] Failed authentication with /10.0.0.9 (channelId=10.0.0.1:9093-10.0.0.9:#-7-#) (SSL handshake failed) |
      [SocketServer nodeId=0] Failed re-authentication with /fd00:0:0:0:0:0:0:9 (channelId=fd00:0:0:0:0:0:0:1:9093-fd00:0:0:0:0:0:0:9:#-7-0) (invalid credentials) |
      [RaftManager id=0] Failed authentication with c-0/10.0.0.1 (channelId=-#) (SSL handshake failed) |
      Unexpected error from /10.0.0.9 (channelId=10.0.0.1:9095-10.0.0.9:#-0-0); closing connection | InvalidRequestException: Unexpected Kafka request of type METADATA during SASL handshake.
      Unexpected error from /10.0.0.9 (channelId=10.0.0.1:9092-10.0.0.9:#-0-0); closing connection | InvalidReceiveException: Invalid receive (size = #)
      Unexpected error from /10.0.0.9 (channelId=10.0.0.1:9094-10.0.0.9:#-0-0); closing connection | KafkaException: The OAuth provider's keys have not been read yet
      Unexpected error from /10.0.0.9 (channelId=10.0.0.1:9094-10.0.0.9:#-0-0); closing connection | KafkaException: No known key has signed the OAuth token, and the keys are being read again
      [AdminClient clientId=a] Connection to node -1 (b/10.0.0.1:9093) failed authentication due to: SSL handshake failed |
      Failed to send the following request due to authentication error: ClientRequest(callback=x@#, destination=-2, correlationId=#) |
      Request OutboundRequest(correlationId=#, destination=c-0:9090 (id: -2)) failed due to authentication error |
      Request BrokerHeartbeatRequestData(offset=#) failed due to authentication error with controller. Disconnecting |
      Unable to send broker heartbeat for 1 because of an authentication exception. |
      Unexpected error NETWORK_EXCEPTION in FETCH response: InboundResponse(correlationId=#, source=c-0:9090 (id: -2)) |
      [ReplicaFetcher replicaId=0, leaderId=1, fetcherId=0] Error sending fetch request (sessionId=#) to node 1: | SslAuthenticationException: SSL handshake failed
      """)
  void aFailureThatRepeatsTenTimesASecondIsLoggedOnceAMinute(String message, String exception) {
    String thrown = exception == null ? "" : exception;

    assertThat(
            IntStream.range(0, 1800)
                .filter(
                    n ->
                        limit.admits(
                            message.replace("#", "" + n), thrown.replace("#", "" + n), n * 100L)))
        .containsExactly(0, 600, 1200);
  }

  @Test
  void anotherPeerListenerOrCauseIsNotHidden() {
    assertThat(fails("10.0.0.9", 9093, "SSL handshake failed")).isTrue();
    assertThat(fails("10.0.0.8", 9093, "SSL handshake failed")).isTrue();
    assertThat(fails("10.0.0.9", 9094, "SSL handshake failed")).isTrue();
    assertThat(fails("10.0.0.9", 9093, "invalid credentials")).isTrue();
    assertThat(fails("10.0.0.9", 9093, "SSL handshake failed")).isFalse();
  }

  @Test
  void otherLinesAllPass() {
    fails("10.0.0.9", 9093, "SSL handshake failed");
    for (int i = 0; i < 2; i++) {
      assertThat(limit.admits("Rolled new log segment", "", 0)).isTrue();
      assertThat(
              limit.admits(
                  "Unexpected error from /10.0.0.9 (channelId=a:1-b:2-0-0); closing connection",
                  "java.lang.IllegalStateException",
                  0))
          .isTrue();
    }
  }

  @Test
  void disconnectionsAreLimitedOnlyWhileHandshakesFail() {
    String line = "Node 1 disconnected.";
    assertThat(limit.admits(line, "", 0) && limit.admits(line, "", 0)).isTrue();

    fails("10.0.0.9", 9093, "SSL handshake failed");
    assertThat(limit.admits(line, "", 1)).isTrue();
    assertThat(limit.admits(line, "", 2)).isFalse();

    assertThat(limit.admits(line, "", 60_000) && limit.admits(line, "", 60_000)).isTrue();
  }

  @Test
  void theOldestOfVeryManyPeersIsForgotten() {
    assertThat(IntStream.range(0, 5000)).allMatch(peer -> fails("peer" + peer, 9093, "refused"));

    assertThat(fails("peer4999", 9093, "refused")).isFalse();
    assertThat(fails("peer0", 9093, "refused")).isTrue();
  }

  private boolean fails(String peer, int port, String cause) {
    return limit.admits(
        "Failed authentication with /%s (channelId=10.0.0.1:%d-%1$s:40000-1-0) (%s)"
            .formatted(peer, port, cause),
        "",
        0);
  }
}

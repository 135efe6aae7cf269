package dev.castellan.operator.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * An embedded broker cannot be made to hang, so a future that is never completed stands for one.
 */
@Timeout(60)
class KafkaFuturesTest {
  @Test
  void aQuestionThatHangsIsAskedAgainUntilOneIsAnswered() {
    Iterator<KafkaFuture<String>> askings =
        List.of(
                new KafkaFutureImpl<String>(),
                KafkaFuture.completedFuture("answer"),
                KafkaFuture.completedFuture("never asked"))
            .iterator();

    assertThat(KafkaFutures.await(KafkaFutures.soonest(askings::next))).isEqualTo("answer");
    assertThat(askings).hasNext();
  }

  @Test
  void theFirstAskingsTimeoutEndsTheWait() {
    KafkaFutureImpl<String> first = new KafkaFutureImpl<>();
    Iterator<KafkaFutureImpl<String>> askings =
        List.of(first, new KafkaFutureImpl<String>()).iterator();

    KafkaFuture<String> settled =
        KafkaFutures.soonest(
            () -> {
              KafkaFuture<String> asked = askings.next();
              if (asked != first) {
                first.completeExceptionally(new TimeoutException("No broker answers."));
              }
              return asked;
            });

    assertThatThrownBy(() -> KafkaFutures.await(settled)).isInstanceOf(TimeoutException.class);
  }

  @Test
  void aBriefWaitPutsEachFailureInWordsForStatus() {
    KafkaFutureImpl<String> timedOut = new KafkaFutureImpl<>();
    timedOut.completeExceptionally(new TimeoutException("Timed out at 12345."));
    KafkaFutureImpl<String> refused = new KafkaFutureImpl<>();
    refused.completeExceptionally(new PolicyViolationException("Not here."));

    assertThatThrownBy(() -> KafkaFutures.awaitBriefly(timedOut))
        .isInstanceOf(ClusterUnavailableException.class)
        .hasMessage("Kafka does not answer.");
    assertThatThrownBy(() -> KafkaFutures.awaitBriefly(refused))
        .hasMessage("Kafka refuses: Not here.")
        .hasCauseInstanceOf(PolicyViolationException.class);
  }
}

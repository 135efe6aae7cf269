package dev.castellan.operator.topic.observe;

import static dev.castellan.operator.topic.TopicRig.eventually;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The pause is a day, so a further round shows that it was cut short. */
class PollingThreadTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private final AtomicInteger count = new AtomicInteger();
  @AutoClose private final PollingThread rounds = new PollingThread(cluster());

  @Test
  void aHurryEndsThePause() {
    rounds.start(() -> count.incrementAndGet() > 0, () -> DAY);
    eventually().until(() -> count.get() == 1);

    rounds.hurry();

    eventually().until(() -> count.get() == 2);
  }

  @Test
  void aRoundThatFailsOrThrowsIsTriedAgain() {
    rounds.start(
        () -> {
          if (count.incrementAndGet() == 1) {
            throw new TimeoutException("No broker answers.");
          }
          return count.get() > 2;
        },
        () -> DAY);

    eventually().until(() -> count.get() == 3);
  }

  private static KafkaCluster cluster() {
    KafkaCluster cluster = new KafkaCluster();
    cluster.setMetadata(new ObjectMetaBuilder().withNamespace("kafka").withName("main").build());
    return cluster;
  }
}

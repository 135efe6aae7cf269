package dev.castellan.broker.launcher;

import java.lang.reflect.Field;
import java.util.Optional;
import kafka.server.KafkaBroker;
import kafka.server.KafkaRaftServer;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Reaches the broker that Kafka's server hides. */
public final class RaftServerInternals {
  private RaftServerInternals() {}

  /** Empty on a node that is only a controller. */
  public static Optional<KafkaBroker> broker(KafkaRaftServer server) {
    try {
      Field field = KafkaRaftServer.class.getDeclaredField("broker");
      field.setAccessible(true);
      if (field.get(server) instanceof Option<?> option && option.isDefined()) {
        return Optional.of((KafkaBroker) option.get());
      }
    } catch (ReflectiveOperationException otherKafka) {
      LoggerFactory.getLogger(RaftServerInternals.class)
          .warn(
              "With this Kafka, traffic is not measured and a controlled shutdown has no time limit",
              otherKafka);
    }
    return Optional.empty();
  }
}

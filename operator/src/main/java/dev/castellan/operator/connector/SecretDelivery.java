package dev.castellan.operator.connector;

import dev.castellan.crds.connect.KafkaConnect;
import java.util.List;
import java.util.Set;

/** Gets the connectors' Secret to the workers. */
public interface SecretDelivery {
  /** The workers that lack one of these versions, or do not say. It hurries them along. */
  List<String> workersWithout(KafkaConnect connect, Set<String> versions);
}

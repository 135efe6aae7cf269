package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * One of Strimzi's brokers, and the one that takes over its addresses.
 *
 * @param id the new broker's, which differs only where Strimzi's ids have gaps
 * @param podPrefix what the name of Strimzi's pod has before the id
 * @param template that of its KafkaNodePool, or else the Kafka's
 * @param pool the new broker's
 */
record StrimziBroker(
    int id, int strimziId, String podPrefix, StrimziField template, ObjectNode pool) {
  static final String NODE_ID = "{nodeId}";

  /** One of Strimzi's templates, with no placeholder but the node id. */
  String pattern(String text) {
    return text.replace("{nodePodName}", podPrefix + NODE_ID);
  }

  /** What Strimzi made of the template for this broker. */
  String render(String text) {
    return pattern(text).replace(NODE_ID, Integer.toString(strimziId));
  }
}

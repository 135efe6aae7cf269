package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One of a Kafka's listeners, and what is made of it.
 *
 * @param brokers never empty
 */
record StrimziListener(StrimziField from, List<StrimziBroker> brokers, ObjectNode target) {
  /** Before listeners were a list, there were these three. */
  static List<StrimziField> all(StrimziField kafka) {
    StrimziField all = kafka.get("listeners");
    return all.node().isArray()
        ? all.items()
        : Stream.of("plain", "tls", "external").map(all::get).filter(StrimziField::exists).toList();
  }

  /** The entries for single brokers. In v1beta1 they are under overrides too. */
  static List<StrimziField> brokerEntries(StrimziField listener) {
    return Stream.of("overrides", "configuration")
        .flatMap(holder -> listener.get(holder, "brokers").items().stream())
        .toList();
  }

  StrimziField configuration(String name) {
    return from.get("configuration", name);
  }

  StrimziField bootstrap(String name) {
    return from.get("overrides", "bootstrap", name).or(configuration("bootstrap").get(name));
  }

  StrimziField broker(StrimziBroker broker, String name) {
    return brokerEntries(from).stream()
        .filter(entry -> entry.get("broker").text().equals(Integer.toString(broker.strimziId())))
        .map(entry -> entry.get(name))
        .filter(StrimziField::exists)
        .findFirst()
        .orElse(new StrimziField(from.source(), from.path(), MissingNode.getInstance()));
  }

  boolean is(String... types) {
    return List.of(types).contains(target.path("type").asText());
  }

  boolean hasRoutes() {
    return is("route", "tlsroute", "ingress");
  }

  /** The broker's entry in the new listener, which is added if there is none. */
  ObjectNode entry(StrimziBroker broker) {
    return target
        .withArrayProperty("brokers")
        .valueStream()
        .filter(entry -> entry.path("id").asInt() == broker.id())
        .map(ObjectNode.class::cast)
        .findFirst()
        .orElseGet(() -> target.withArrayProperty("brokers").addObject().put("id", broker.id()));
  }

  /**
   * The one text that gives every broker its value, with {nodeId} for its id, so that brokers which
   * are added later get one too.
   *
   * @param values by node id
   * @param template Strimzi's for the value, or empty
   */
  Optional<String> commonPattern(Map<Integer, String> values, String template) {
    String text = values.get(brokers.get(0).id());
    if (text == null || values.size() < brokers.size()) {
      return Optional.empty();
    }
    String id = Integer.toString(brokers.get(0).id());
    return Stream.concat(
            Stream.of(brokers.get(0).pattern(template), text),
            IntStream.range(0, text.length())
                .filter(at -> text.startsWith(id, at))
                .mapToObj(
                    at ->
                        text.substring(0, at)
                            + StrimziBroker.NODE_ID
                            + text.substring(at + id.length())))
        .filter(
            pattern ->
                values.entrySet().stream()
                    .allMatch(
                        one ->
                            pattern
                                .replace(StrimziBroker.NODE_ID, one.getKey().toString())
                                .equals(one.getValue())))
        .findFirst();
  }
}

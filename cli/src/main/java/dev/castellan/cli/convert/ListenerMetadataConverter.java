package dev.castellan.cli.convert;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Carries over the annotations or the labels of a listener's routes or, if it has none, its
 * Services.
 *
 * @param map "Annotations" or "Labels"
 */
record ListenerMetadataConverter(StrimziListener listener, String map) {
  /** The annotations with which clouds keep a load balancer private. */
  private static final Pattern RESTRICTING =
      Pattern.compile(
          "(?i).*(internal|private|scheme|type|source-ranges|security-group|subnet|pool|acl).*");

  void convert() {
    Map<String, String> bootstrap =
        merge(
            listener
                .from()
                .source()
                .spec()
                .get("kafka", "template", "externalBootstrap" + object(), "metadata", field()),
            listener.bootstrap("dns" + map),
            listener.bootstrap(field()));
    StrimziField template = listener.configuration("perBroker" + map + "Template");
    Map<String, Map<Integer, String>> byKey = new TreeMap<>();
    for (StrimziBroker broker : listener.brokers()) {
      merge(
              broker.template().get("perPod" + object(), "metadata", field()),
              listener.broker(broker, "dns" + map),
              listener.broker(broker, field()).or(template))
          .forEach(
              (key, value) ->
                  byKey
                      .computeIfAbsent(key, any -> new HashMap<>())
                      .put(broker.id(), broker.render(value)));
    }
    byKey.forEach((key, values) -> place(key, values, template.get(key).peek(), bootstrap));
    bootstrap.forEach(
        (key, value) -> listener.target().withObjectProperty("bootstrap" + map).put(key, value));
  }

  /**
   * What the listener sets for all reaches the bootstrap too. That is accepted only to keep the
   * load balancer of a broker that is added later from being public.
   */
  private void place(
      String key, Map<Integer, String> values, String template, Map<String, String> bootstrap) {
    boolean restricting =
        listener.is("loadbalancer")
            && map.equals("Annotations")
            && RESTRICTING.matcher(key).matches();
    Optional<String> common =
        listener
            .commonPattern(values, template)
            .filter(any -> restricting || bootstrap.containsKey(key));
    if (common.isEmpty()) {
      listener.brokers().stream()
          .filter(broker -> values.containsKey(broker.id()))
          .forEach(
              one ->
                  listener.entry(one).withObjectProperty(field()).put(key, values.get(one.id())));
      return;
    }
    listener
        .target()
        .withObjectProperty((listener.hasRoutes() ? "route" : "service") + map)
        .put(key, common.get());
    if (!bootstrap.containsKey(key)) {
      listener
          .from()
          .changed("the brokers' annotation " + key + " goes on the bootstrap Service too.");
    }
    bootstrap.remove(key, common.get().replace(StrimziBroker.NODE_ID, "bootstrap"));
  }

  private String field() {
    return map.equals("Labels") ? "labels" : "annotations";
  }

  /** As Strimzi's templates name it. */
  private String object() {
    return listener.is("ingress") ? "Ingress" : listener.hasRoutes() ? "Route" : "Service";
  }

  /** A later map wins. */
  private static Map<String, String> merge(StrimziField... maps) {
    Map<String, String> merged = new TreeMap<>();
    Stream.of(maps)
        .flatMap(one -> one.entries().entrySet().stream())
        .filter(entry -> entry.getValue().node().isValueNode())
        .forEach(entry -> merged.put(entry.getKey(), entry.getValue().text()));
    return merged;
  }
}

package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** Carries over a listener's hosts, ports and IP addresses, so that clients keep theirs. */
final class ListenerAddressConverter {
  private static final Pattern FORMULA = Pattern.compile("\\d{1,9}([-+*]\\d{1,9}){0,20}");

  private final StrimziListener listener;
  private final ObjectNode target;

  ListenerAddressConverter(StrimziListener listener) {
    this.listener = listener;
    target = listener.target();
  }

  void convert() {
    boolean everyBrokerHasAHost = hosts();
    advertisedPorts();
    if (listener.is("nodeport")) {
      listener.bootstrap("nodePort").copyNumberTo(target, "nodePort");
      for (StrimziBroker broker : brokersWith("nodePort")) {
        listener.broker(broker, "nodePort").copyNumberTo(listener.entry(broker), "nodePort");
      }
      nodeAddress(everyBrokerHasAHost);
    } else if (listener.is("loadbalancer")) {
      listener.bootstrap("loadBalancerIP").copyTo(target, "loadBalancerIP");
      for (StrimziBroker broker : brokersWith("loadBalancerIP")) {
        listener.broker(broker, "loadBalancerIP").copyTo(listener.entry(broker), "loadBalancerIP");
      }
    } else if (listener.hasRoutes()) {
      bootstrapHost();
    }
    for (StrimziField entry : StrimziListener.brokerEntries(listener.from())) {
      String id = entry.get("broker").text();
      if (listener.brokers().stream()
          .noneMatch(one -> id.equals(Integer.toString(one.strimziId())))) {
        entry.leaveOut("there is no broker of this id.");
      }
    }
  }

  private List<StrimziBroker> brokersWith(String field) {
    return listener.brokers().stream().filter(one -> listener.broker(one, field).exists()).toList();
  }

  private boolean hosts() {
    Map<Integer, String> hosts = new HashMap<>();
    for (StrimziBroker broker : listener.brokers()) {
      host(broker).ifPresent(host -> hosts.put(broker.id(), host));
    }
    String template =
        listener
            .configuration("advertisedHostTemplate")
            .or(listener.configuration("hostTemplate"))
            .peek();
    listener
        .commonPattern(hosts, template)
        .filter(host -> listener.is("nodeport") || host.contains(StrimziBroker.NODE_ID))
        .ifPresentOrElse(
            host -> target.put("advertisedHost", host),
            () ->
                listener.brokers().stream()
                    .filter(broker -> hosts.containsKey(broker.id()))
                    .forEach(
                        one -> listener.entry(one).put("advertisedHost", hosts.get(one.id()))));
    return hosts.size() == listener.brokers().size();
  }

  private Optional<String> host(StrimziBroker broker) {
    StrimziField field = ownOrTemplate(broker, "advertisedHost");
    if (listener.hasRoutes()) {
      StrimziField routed = ownOrTemplate(broker, "host");
      field = field.or(routed);
      if (!broker.render(routed.text(field.peek())).equals(broker.render(field.peek()))) {
        routed.unsupported("a broker's route has the host that the broker advertises.");
      }
    }
    String host = broker.render(field.text());
    if (isOwnedByStrimzi(host)) {
      // With that name, the new brokers would send their clients to the old ones.
      field.changed("it names a pod or Service of Strimzi's, so each broker advertises its own.");
      return Optional.empty();
    }
    return Optional.of(host).filter(text -> !text.isEmpty());
  }

  private boolean isOwnedByStrimzi(String host) {
    StrimziResource kafka = listener.from().source();
    String cluster = Pattern.quote(kafka.name());
    return host.matches(
        "%s-[a-z0-9-]+\\.(.*\\.svc(\\..*)?|%1$s-kafka-brokers.*|%s)"
            .formatted(cluster, Pattern.quote(kafka.namespace())));
  }

  private StrimziField ownOrTemplate(StrimziBroker broker, String name) {
    StrimziField template = listener.configuration(name + "Template");
    template.text();
    return listener.broker(broker, name).or(template);
  }

  private void advertisedPorts() {
    for (StrimziBroker broker : listener.brokers()) {
      StrimziField field = ownOrTemplate(broker, "advertisedPort");
      if (field.exists()) {
        evaluate(broker.render(field.text()))
            .ifPresentOrElse(
                port -> listener.entry(broker).put("advertisedPort", port),
                () ->
                    field.unsupported(
                        "it is no port, or a formula with brackets. Give each broker's advertisedPort."));
      }
    }
    if (listener.configuration("advertisedPortTemplate").exists()) {
      listener
          .configuration("advertisedPortTemplate")
          .changed("it is worked out for each broker. Add an entry to brokers with each new one.");
    }
  }

  /** A sum of products. */
  private static OptionalInt evaluate(String formula) {
    String text = formula.replace(" ", "");
    if (!FORMULA.matcher(text).matches()) {
      return OptionalInt.empty();
    }
    double port =
        Arrays.stream(text.split("(?=[-+])", -1))
            .mapToDouble(
                term ->
                    Arrays.stream(term.split("\\*", -1))
                        .mapToDouble(Double::parseDouble)
                        .reduce(1, (left, right) -> left * right))
            .sum();
    return port >= 1 && port <= 65535 ? OptionalInt.of((int) port) : OptionalInt.empty();
  }

  /** The host that OpenShift's router chose is in the status, if the Kafka was exported. */
  private void bootstrapHost() {
    listener.bootstrap("host").copyTo(target, "bootstrapHost");
    if (target.has("bootstrapHost") || !listener.is("route")) {
      return;
    }
    listener
        .from()
        .source()
        .manifest
        .at("/status/listeners")
        .valueStream()
        .filter(status -> status.path("name").equals(target.path("name")))
        .map(status -> status.at("/addresses/0/host"))
        .filter(JsonNode::isTextual)
        .findFirst()
        .ifPresentOrElse(
            host -> target.set("bootstrapHost", host),
            () ->
                listener
                    .from()
                    .changed(
                        "the router chooses new hosts. To keep the one that clients have, put it in bootstrapHost."));
  }

  private void nodeAddress(boolean everyBrokerHasAHost) {
    StrimziField preferred =
        listener
            .configuration("preferredNodePortAddressType")
            .or(listener.configuration("preferredAddressType"));
    String type = preferred.text();
    if (everyBrokerHasAHost) {
      return;
    }
    if (type.matches("(Ex|In)ternalIP")) {
      target.put("nodeAddressType", type);
    } else if (type.isEmpty()) {
      listener
          .from()
          .changed(
              "brokers advertise their Kubernetes node's InternalIP. If clients use its ExternalIP, set nodeAddressType.");
    } else {
      target.put("nodeAddressType", type.startsWith("External") ? "ExternalIP" : "InternalIP");
      preferred.changed("brokers advertise their Kubernetes node's IP address, not its name.");
    }
  }
}

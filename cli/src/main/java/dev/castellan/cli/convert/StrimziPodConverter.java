package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.Labels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a podTemplate of Strimzi's template and jvmOptions.
 *
 * @param container the name of ours
 * @param all the label that all pods of the new resource have
 * @param components the label that stands for the pods of each of Strimzi's components
 */
record StrimziPodConverter(
    String container,
    Map.Entry<String, String> all,
    Map<String, Map.Entry<String, String>> components) {
  static final String OLD_MOUNTS = "/opt/kafka/external-configuration/";
  static final String MOUNTS = "/mnt/external-configuration/";
  private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";
  private static final List<String> POD_FIELDS =
      List.of(
          "affinity",
          "tolerations",
          "topologySpreadConstraints",
          "nodeSelector",
          "priorityClassName",
          "schedulerName",
          "imagePullSecrets",
          "hostAliases",
          "dnsPolicy",
          "dnsConfig",
          "terminationGracePeriodSeconds",
          "volumes");

  /** An amount such as 0.5 is valid only as text. */
  static void resources(StrimziField resources, ObjectNode target) {
    for (String bound : List.of("requests", "limits")) {
      resources.get(bound).entries().entrySet().stream()
          .filter(amount -> amount.getValue().exists())
          .forEach(
              amount ->
                  target
                      .withObjectProperty("resources")
                      .withObjectProperty(bound)
                      .put(amount.getKey(), amount.getValue().text()));
    }
  }

  /**
   * @param from what holds the template; in v1beta1 also the affinity and tolerations
   */
  void convert(StrimziField from, StrimziField jvmOptions, ObjectNode target) {
    ObjectNode template = target.objectNode();
    StrimziField pod = from.get("template", "pod");
    for (String map : List.of("labels", "annotations")) {
      pod.get("metadata", map)
          .entries()
          .forEach((key, value) -> metadata(map, key, value, template));
    }
    ObjectNode spec = template.putObject("spec");
    for (String name : POD_FIELDS) {
      StrimziField field = pod.get(name).or(from.get(name));
      field.copyTo(spec, name);
      if (!spec.path(name).findValues("labelSelector").stream().allMatch(this::relabel)) {
        spec.remove(name);
        field.leaveOut("it selects pods by a label of Strimzi's that has no counterpart.");
      }
    }
    ObjectNode ours = target.objectNode().put("name", container);
    StrimziField external = from.get("externalConfiguration");
    StrimziField theirs = from.get("template", container + "Container");
    Stream.of(theirs, external)
        .flatMap(holder -> holder.get("env").items().stream())
        .forEach(variable -> variable(variable, ours));
    theirs.get("volumeMounts").copyTo(ours, "volumeMounts");
    for (StrimziField volume : external.get("volumes").items()) {
      String name = volume.get("name").peek();
      spec.withArrayProperty("volumes").add(volume.take());
      ours.withArrayProperty("volumeMounts")
          .addObject()
          .put("name", name)
          .put("mountPath", MOUNTS + name);
      volume.changed("it is mounted at " + MOUNTS + name + ".");
    }
    String options = jvmOptions(jvmOptions);
    if (!options.isEmpty()) {
      ours.withArrayProperty("env").addObject().put("name", JVM_OPTIONS).put("value", options);
    }
    if (ours.size() > 1) {
      spec.putArray("containers").add(ours);
    }
    template.removeIf(JsonNode::isEmpty);
    if (!template.isEmpty()) {
      target.set("podTemplate", template);
    }
  }

  private static void metadata(String map, String key, StrimziField value, ObjectNode template) {
    if (key.matches("(strimzi\\.io|app\\.kubernetes\\.io|prometheus\\.io)/.*")) {
      value.leaveOut("it describes Strimzi's pods.");
    } else {
      template.withObjectProperty("metadata").withObjectProperty(map).put(key, value.text());
    }
  }

  private static void variable(StrimziField variable, ObjectNode container) {
    String name = variable.get("name").peek();
    if (name.matches("STRIMZI_.*|KAFKA_(\\w+_)?OPTS|" + JVM_OPTIONS)) {
      variable.leaveOut("put JVM options in the podTemplate's " + JVM_OPTIONS + ".");
    } else if (variable.take() instanceof ObjectNode copy) {
      if (copy.has("value")) {
        copy.put("value", variable.get("value").peek());
      }
      container.withArrayProperty("env").add(copy);
    }
  }

  private static String jvmOptions(StrimziField jvm) {
    Map<String, StrimziField> options = new LinkedHashMap<>();
    for (String heap : List.of("-Xms", "-Xmx")) {
      if (jvm.get(heap).peek().matches("\\d+[kKmMgG]?")) {
        options.put(heap + jvm.get(heap).peek(), jvm.get(heap));
      }
    }
    jvm.get("-XX").entries().forEach((name, value) -> options.put(flag(name, value.peek()), value));
    for (StrimziField property : jvm.get("javaSystemProperties").items()) {
      options.put(
          "-D" + property.get("name").peek() + "=" + property.get("value").peek(), property);
    }
    if (jvm.get("gcLoggingEnabled").text().equals("true")) {
      options.put("-Xlog:gc", jvm.get("gcLoggingEnabled"));
    }
    List<String> kept = new ArrayList<>();
    options.forEach(
        (option, field) -> {
          if (option.matches("(?s).*[\\s'\"$].*|-XX:.*(ConcMarkSweep|ParNew|CMS).*")) {
            field.leaveOut("the JVM would not take it from " + JVM_OPTIONS + ".");
          } else {
            field.take();
            kept.add(option);
          }
        });
    // The JVM reads this one only before the flags that it unlocks.
    kept.sort(Comparator.comparing(option -> !option.startsWith("-XX:+Unlock")));
    return String.join(" ", kept);
  }

  private static String flag(String name, String value) {
    return switch (value) {
      case "true" -> "-XX:+" + name;
      case "false" -> "-XX:-" + name;
      default -> "-XX:" + name + "=" + value;
    };
  }

  /** Makes a selector of Strimzi's pods one of ours; false if that cannot be done. */
  private boolean relabel(JsonNode selector) {
    if (selector.path("matchLabels") instanceof ObjectNode labels) {
      ObjectNode old = labels.deepCopy();
      labels.removeAll();
      for (Map.Entry<String, JsonNode> label : old.properties()) {
        Map.Entry<String, String> ours = label(label.getKey(), label.getValue().asText());
        labels.put(ours.getKey(), ours.getValue());
      }
    }
    for (JsonNode item : selector.path("matchExpressions")) {
      if (item instanceof ObjectNode expression && !expression.path("values").isEmpty()) {
        String key = expression.path("key").asText();
        List<Map.Entry<String, String>> ours =
            expression.path("values").valueStream().map(one -> label(key, one.asText())).toList();
        if (ours.stream().map(Map.Entry::getKey).distinct().count() > 1) {
          return false;
        }
        ArrayNode values = expression.put("key", ours.get(0).getKey()).putArray("values");
        ours.forEach(label -> values.add(label.getValue()));
      }
    }
    return !selector.toString().contains("strimzi.io/");
  }

  private Map.Entry<String, String> label(String key, String value) {
    return switch (key) {
      case StrimziResource.CLUSTER_LABEL, "app.kubernetes.io/instance" ->
          value.equals(all.getValue()) ? all : Map.entry(key, value);
      case "strimzi.io/kind" -> all;
      case "strimzi.io/pool-name" -> Map.entry(Labels.POOL, value);
      case "strimzi.io/name", "strimzi.io/component-type", "app.kubernetes.io/name" ->
          components.getOrDefault(
              value.replaceFirst("^(" + Pattern.quote(all.getValue()) + "|kafka)-", ""),
              Map.entry(key, value));
      default -> Map.entry(key, value);
    };
  }
}

package dev.castellan.core.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The differences between two specs of a cluster, in words. */
public final class SpecChanges {
  private static final ObjectMapper JSON = new ObjectMapper();

  private SpecChanges() {}

  /** One phrase for each field that differs, such as "set spec.version to 4.4.0 (was 4.3.2)". */
  public static List<String> between(KafkaClusterSpec before, KafkaClusterSpec after) {
    Map<String, String> was = new TreeMap<>();
    Map<String, String> is = new TreeMap<>();
    flatten("spec", JSON.valueToTree(before), was);
    flatten("spec", JSON.valueToTree(after), is);
    return Stream.concat(was.keySet().stream(), is.keySet().stream())
        .distinct()
        .sorted()
        .filter(field -> !Objects.equals(was.get(field), is.get(field)))
        .map(field -> new SettingChange(field, was.get(field), is.get(field), false).describe())
        .toList();
  }

  /** Pools and listeners go by their names, so that a new one does not shift the others. */
  private static void flatten(String path, JsonNode node, Map<String, String> into) {
    if (node.isObject()) {
      node.properties()
          .forEach(field -> flatten(path + "." + field.getKey(), field.getValue(), into));
    } else if (node.isArray() && node.path(0).has("name")) {
      node.forEach(item -> flatten(path + "[" + item.path("name").asText() + "]", item, into));
    } else {
      into.put(path, node.isValueNode() ? node.asText() : node.toString());
    }
  }
}

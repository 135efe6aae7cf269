package dev.castellan.core.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A digest of each field of a spec that reaches the pods, so that a paused cluster can say which
 * edits wait.
 */
public record SpecDigests(Map<String, String> byField) {
  public static final String ANNOTATION = "castellan.dev/applied";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<String> NOT_RENDERED =
      Set.of("pools", "topics", "tenants", "reassignment", "metadataVersion", "maintenanceWindow");

  public static SpecDigests of(KafkaClusterSpec spec) {
    Map<String, String> digests = new TreeMap<>();
    JsonNode tree = JSON.valueToTree(spec);
    tree.properties().stream()
        .filter(field -> !NOT_RENDERED.contains(field.getKey()))
        .forEach(
            field -> digests.put("spec." + field.getKey(), Digest.of(field.getValue().toString())));
    for (JsonNode pool : tree.path("pools")) {
      digests.put("spec.pools[" + pool.path("name").asText() + "]", Digest.of(pool.toString()));
    }
    return new SpecDigests(digests);
  }

  public static SpecDigests parse(String text) {
    return new SpecDigests(PropertiesText.read(text));
  }

  public String toText() {
    return PropertiesText.write(byField);
  }

  /** The fields that were set, changed or removed since. */
  public List<String> changedSince(SpecDigests earlier) {
    return Stream.concat(byField.keySet().stream(), earlier.byField.keySet().stream())
        .distinct()
        .sorted()
        .filter(field -> !Objects.equals(byField.get(field), earlier.byField.get(field)))
        .toList();
  }
}

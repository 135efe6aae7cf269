package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.Api;
import dev.castellan.crds.ClusterRef;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The manifests that an import made, and what it has to say about the rest. */
public record Conversion(List<ObjectNode> manifests, List<String> notes) {
  static Conversion empty() {
    return new Conversion(new ArrayList<>(), new ArrayList<>());
  }

  /** A manifest with an empty spec, apart from its cluster. */
  static ObjectNode skeleton(
      String kind, String name, @Nullable String namespace, @Nullable ClusterRef cluster) {
    ObjectNode manifest = JsonNodeFactory.instance.objectNode();
    manifest.put("apiVersion", Api.GROUP + "/" + Api.VERSION).put("kind", kind);
    ObjectNode metadata = manifest.putObject("metadata").put("name", name);
    if (namespace != null) {
      metadata.put("namespace", namespace);
    }
    ObjectNode spec = manifest.putObject("spec");
    if (cluster != null) {
      ObjectNode reference = spec.putObject("cluster").put("name", cluster.name());
      if (cluster.namespace() != null && !cluster.namespace().equals(namespace)) {
        reference.put("namespace", cluster.namespace());
      }
    }
    return manifest;
  }
}

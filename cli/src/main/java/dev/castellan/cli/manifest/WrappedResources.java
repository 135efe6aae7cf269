package dev.castellan.cli.manifest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Finds Strimzi's resources at any depth of a document: in a List, an OpenShift Template, a policy,
 * a chart's values, or as text in a ConfigMap.
 */
final class WrappedResources {
  /** What these hold are copies or parts of a resource that is defined elsewhere. */
  private static final Set<String> NO_DEFINITIONS = Set.of("metadata", "status");

  private static final Set<String> PATCHES = Set.of("patch", "patches", "patchesStrategicMerge");
  private static final Pattern RESOURCE_AS_TEXT =
      Pattern.compile("apiVersion\"?: *[\"']?kafka\\.strimzi\\.io/");

  private final String file;
  private final Set<Node> visited = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Manifest> found = new ArrayList<>();

  private WrappedResources(String file) {
    this.file = file;
  }

  /** Also Castellan's KafkaClusters. */
  static List<Manifest> in(String file, Node root) {
    WrappedResources resources = new WrappedResources(file);
    resources.search(root);
    return resources.found;
  }

  private void search(Node node) {
    if (!visited.add(node)) {
      return;
    }
    if (node instanceof SequenceNode sequence) {
      sequence.getValue().forEach(this::search);
    } else if (node instanceof ScalarNode scalar) {
      searchText(scalar);
    } else if (node instanceof MappingNode mapping) {
      if (isResource(mapping)) {
        found.addAll(YamlDocument.manifests(file, mapping));
      } else {
        searchFields(mapping);
      }
    }
  }

  private void searchFields(MappingNode mapping) {
    int before = found.size();
    for (NodeTuple entry : mapping.getValue()) {
      String key = entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "";
      int known = found.size();
      if (!NO_DEFINITIONS.contains(key)) {
        search(entry.getValueNode());
      }
      if (PATCHES.contains(key) && found.size() > known) {
        throw new YamlDocument.MalformedException(
            entry.getKeyNode(),
            "This patches a resource of Strimzi's. Pipe in the result, as kubectl get -o yaml prints it.");
      }
    }
    if (text(mapping, "kind").equals("Template")
        && YamlDocument.field(mapping, "parameters") != null
        && found.stream().skip(before).anyMatch(WrappedResources::hasParameter)) {
      throw new YamlDocument.MalformedException(
          mapping,
          "This is an OpenShift Template with parameters. Render it: "
              + StrimziFiles.pipe("oc process --local -o yaml -f %s", Path.of(file)));
    }
  }

  private static boolean hasParameter(Manifest manifest) {
    return Pattern.compile("\\$\\{\\{?\\w+}").matcher(manifest.content().toString()).find();
  }

  /** A block's text starts on the line after its indicator; empty lines keep the numbers right. */
  private void searchText(ScalarNode scalar) {
    if (!RESOURCE_AS_TEXT.matcher(scalar.getValue()).find()) {
      return;
    }
    List<Node> documents = new ArrayList<>();
    try {
      ManifestFiles.documents("\n".repeat(YamlDocument.lineOf(scalar)) + scalar.getValue())
          .forEach(documents::add);
    } catch (YamlEngineException e) {
      throw new YamlDocument.MalformedException(
          scalar,
          "This text holds a resource of Strimzi's, but is not YAML. Put the resource in a file of its own.");
    }
    documents.stream().filter(root -> !(root instanceof ScalarNode)).forEach(this::search);
  }

  /** An owner reference or a patch's target has an apiVersion and a kind too. */
  private static boolean isResource(MappingNode mapping) {
    String kind = text(mapping, "kind");
    String apiVersion = text(mapping, "apiVersion");
    boolean strimzi =
        apiVersion.matches("(kafka|access)\\.strimzi\\.io/.*") && !kind.endsWith("List");
    boolean cluster = apiVersion.startsWith("castellan.dev/") && kind.equals("KafkaCluster");
    boolean computed = YamlDocument.field(mapping, "apiVersion") instanceof MappingNode;
    return (strimzi || cluster || computed && kind.startsWith("Kafka"))
        && (YamlDocument.field(mapping, "metadata") != null
            || YamlDocument.field(mapping, "spec") != null);
  }

  private static String text(MappingNode mapping, String name) {
    return YamlDocument.field(mapping, name) instanceof ScalarNode scalar ? scalar.getValue() : "";
  }
}

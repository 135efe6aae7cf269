package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Turns one YAML document into the manifests in it. */
final class YamlDocument {
  /** Aliases can make a small file endless, or enormous. */
  private static final int MAX_DEPTH = 100;

  private static final int MAX_VALUES = 1_000_000;

  /** Kubernetes stores no resource that is much larger. */
  private static final int MAX_SCALAR_BYTES = 1_000_000;

  /** YAML that parses, but that kubectl would not take. */
  static final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final int line;

    MalformedException(Node node, String message) {
      super(message);
      line = lineOf(node);
    }
  }

  private final Map<String, Integer> lines = new HashMap<>();
  private int values;

  private YamlDocument() {}

  /** The document's resource, or each item of a List; none for an empty document. */
  static List<Manifest> manifests(String file, Node root) {
    if (root instanceof ScalarNode scalar && YamlScalars.of(scalar.getValue()).isNull()) {
      return List.of();
    }
    if (!(root instanceof MappingNode mapping)) {
      throw new MalformedException(
          root, "This is not a Kubernetes resource. Start it with apiVersion and kind.");
    }
    if (field(mapping, "kind") instanceof ScalarNode kind
        && kind.getValue().endsWith("List")
        && field(mapping, "items") instanceof SequenceNode items) {
      return items.getValue().stream().flatMap(item -> manifests(file, item).stream()).toList();
    }
    YamlDocument document = new YamlDocument();
    document.lines.put("", lineOf(root));
    return List.of(new Manifest(file, document.object(mapping, "", 0), document.lines));
  }

  private JsonNode value(Node node, String path, int depth) {
    if (depth > MAX_DEPTH || ++values > MAX_VALUES) {
      throw new MalformedException(
          node, "The document is too large or too deep. Look for an alias that contains itself.");
    }
    if (node instanceof MappingNode mapping) {
      return object(mapping, path, depth);
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode();
      for (Node item : sequence.getValue()) {
        String itemPath = path + "[" + array.size() + "]";
        lines.putIfAbsent(itemPath, lineOf(item));
        array.add(value(item, itemPath, depth + 1));
      }
      return array;
    }
    ScalarNode scalar = (ScalarNode) node;
    if (scalar.getValue().getBytes(StandardCharsets.UTF_8).length > MAX_SCALAR_BYTES) {
      throw new MalformedException(
          node, path + " is over 1 MB, too much for a Kubernetes resource. Shorten or remove it.");
    }
    return scalar.getScalarStyle() == ScalarStyle.PLAIN
        ? YamlScalars.of(scalar.getValue())
        : JsonNodeFactory.instance.textNode(scalar.getValue());
  }

  private ObjectNode object(MappingNode mapping, String path, int depth) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    List<Node> merged = new ArrayList<>();
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw new MalformedException(
            entry.getKeyNode(), "A key is not plain text. If this is a template, render it first.");
      }
      if (key.getValue().equals("<<")) {
        merged.addAll(
            entry.getValueNode() instanceof SequenceNode many
                ? many.getValue()
                : List.of(entry.getValueNode()));
        continue;
      }
      String field = path.isEmpty() ? key.getValue() : path + "." + key.getValue();
      if (object.has(key.getValue())) {
        throw new MalformedException(
            key,
            "%s is given twice, first on line %d. Keep one%s."
                .formatted(
                    field,
                    lines.get(field),
                    path.isEmpty() ? ", or put --- between two resources" : ""));
      }
      lines.putIfAbsent(field, lineOf(key));
      object.set(key.getValue(), value(entry.getValueNode(), field, depth + 1));
    }
    for (Node source : merged) {
      value(source, path, depth + 1)
          .properties()
          .forEach(field -> object.putIfAbsent(field.getKey(), field.getValue()));
    }
    return object;
  }

  static @Nullable Node field(MappingNode mapping, String name) {
    return mapping.getValue().stream()
        .filter(
            entry -> entry.getKeyNode() instanceof ScalarNode key && key.getValue().equals(name))
        .map(NodeTuple::getValueNode)
        .findFirst()
        .orElse(null);
  }

  static int lineOf(Node node) {
    return node.getStartMark().map(Mark::getLine).orElse(0) + 1;
  }
}

package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A field of one of Strimzi's resources, which may be absent. An empty value counts as absent.
 * Taking the value, or writing a note, marks the field as dealt with.
 */
record StrimziField(StrimziResource source, String path, JsonNode node) {
  StrimziField get(String... names) {
    StrimziField field = this;
    for (String name : names) {
      field = new StrimziField(source, field.path + "." + name, field.node.path(name));
    }
    return field;
  }

  boolean exists() {
    return !node.isMissingNode() && !node.isNull() && !"".equals(node.textValue());
  }

  StrimziField or(StrimziField other) {
    return exists() ? this : other;
  }

  List<StrimziField> items() {
    return IntStream.range(0, node.isArray() ? node.size() : 0)
        .mapToObj(index -> new StrimziField(source, path + "[" + index + "]", node.get(index)))
        .filter(StrimziField::exists)
        .toList();
  }

  /** With the entries whose value is empty text, but not those with none. */
  Map<String, StrimziField> entries() {
    Map<String, StrimziField> entries = new LinkedHashMap<>();
    node.propertyStream()
        .filter(entry -> !entry.getValue().isNull())
        .forEach(entry -> entries.put(entry.getKey(), get(entry.getKey())));
    return entries;
  }

  /** The value as text, without taking it; empty if it is absent, a map or a list. */
  String peek() {
    return node.asText("");
  }

  String text() {
    return text("");
  }

  /** A map or a list is not taken, and so gets its note. */
  String text(String whenAbsent) {
    if (node.isContainerNode() || !exists()) {
      return whenAbsent;
    }
    return take().asText();
  }

  JsonNode take() {
    source.taken.add(path);
    JsonNode copy = node.deepCopy();
    removeNulls(copy);
    return copy;
  }

  void copyTo(ObjectNode target, String name) {
    if (exists()) {
      target.set(name, take());
    }
  }

  /** Also a number in quotes. Anything else is copied for lint to refuse. */
  void copyNumberTo(ObjectNode target, String name) {
    if (peek().matches("\\d{1,9}")) {
      target.put(name, Integer.parseInt(text()));
    } else {
      copyTo(target, name);
    }
  }

  /** Notes that the field is carried over in another form, or that a default is written out. */
  void changed(String how) {
    source.note(ConversionNote.Kind.CHANGED, path + ": " + how);
  }

  /** Notes a field that no client can miss, if it is there. */
  void leaveOut(String why) {
    leaveOut(ConversionNote.Kind.LEFT_OUT, why);
  }

  void leaveOut(ConversionNote.Kind kind, String why) {
    if (!node.isMissingNode() && !node.isNull()) {
      source.taken.add(path);
      source.note(kind, path + " is not carried over: " + why);
    }
  }

  /** Notes a field that clients may depend on, if it is there. */
  void unsupported(String why) {
    if (exists() && !(node.isContainerNode() && node.isEmpty())) {
      leaveOut(ConversionNote.Kind.AFFECTS_CLIENTS, why);
    }
  }

  private static void removeNulls(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.removeIf(JsonNode::isNull);
    }
    node.forEach(StrimziField::removeNulls);
  }
}

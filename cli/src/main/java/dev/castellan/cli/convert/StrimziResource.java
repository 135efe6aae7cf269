package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.manifest.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** One of Strimzi's resources while it is converted: what was read of it, made of it, and noted. */
final class StrimziResource {
  static final String CLUSTER_LABEL = "strimzi.io/cluster";

  final Manifest manifest;
  final List<ObjectNode> targets = new ArrayList<>();
  final List<ConversionNote> notes = new ArrayList<>();

  /** The paths of the fields that are dealt with. Every other field gets a note in the end. */
  final NavigableSet<String> taken = new TreeSet<>();

  private boolean skipped;

  StrimziResource(Manifest manifest) {
    this.manifest = manifest;
  }

  boolean is(String kind) {
    return manifest.kind().equals(kind);
  }

  String name() {
    return manifest.name();
  }

  /** Empty if the file names none. */
  String namespace() {
    return manifest.namespace("");
  }

  StrimziField spec() {
    return new StrimziField(this, "spec", manifest.at("/spec"));
  }

  StrimziField metadata() {
    return new StrimziField(this, "metadata", manifest.at("/metadata"));
  }

  /** The name of the Kafka or KafkaConnect that it belongs to; empty if it names none. */
  String owner() {
    return metadata().get("labels", CLUSTER_LABEL).peek();
  }

  String annotation(String key) {
    return metadata().get("annotations", key).peek();
  }

  /** The note is placed at the field that the message starts with. */
  void note(ConversionNote.Kind kind, String message) {
    ConversionNote note = new ConversionNote(kind, manifest.warning(message));
    if (!skipped && !notes.contains(note)) {
      notes.add(note);
    }
  }

  /** Leaves the whole resource out, with this as its only note. */
  void skip(ConversionNote.Kind kind, String message) {
    if (!skipped) {
      notes.clear();
      targets.clear();
      note(kind, message);
      skipped = true;
    }
  }

  boolean skipped() {
    return skipped;
  }
}

package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.terminal.CommandException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Refuses two definitions of one name, since only their author knows which is in force. */
final class DuplicateNameCheck {
  private final Map<String, StrimziResource> first = new HashMap<>();

  private DuplicateNameCheck() {}

  static void refuseAmong(List<StrimziResource> sources) {
    DuplicateNameCheck names = new DuplicateNameCheck();
    for (StrimziResource source : sources) {
      if (!source.skipped() && !source.name().isEmpty()) {
        names.claim(source.namespace(), source.manifest.kind() + " " + source.name(), source);
      }
    }
  }

  /** Two resources may also name one topic, or come to share a namespace. */
  static void refuseAmongTargets(List<StrimziResource> sources) {
    DuplicateNameCheck names = new DuplicateNameCheck();
    for (StrimziResource source : sources) {
      for (ObjectNode target : source.name().isEmpty() ? List.<ObjectNode>of() : source.targets) {
        String namespace = target.at("/metadata/namespace").asText();
        String name = target.at("/metadata/name").asText();
        names.claim(namespace, target.path("kind").asText() + " " + name, source);
        if (source.is("KafkaTopic")) {
          names.claim(
              namespace + "/" + target.at("/spec/cluster/name").asText(),
              "topic " + target.at("/spec/topicName").asText(),
              source);
        }
      }
    }
  }

  private void claim(String scope, String name, StrimziResource source) {
    StrimziResource other = first.putIfAbsent(scope + "/" + name, source);
    if (other != null) {
      throw new CommandException(
          "%s: The %s is also defined at %s. Give -f only the files of one environment, or remove one of the two."
              .formatted(source.manifest.place(), name, other.manifest.place()));
    }
  }
}

package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.manifest.Lint;
import dev.castellan.cli.manifest.LintFinding;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.manifest.ManifestFiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs lint over what the import makes, so that it writes nothing that would be refused. */
final class OutputCheck {
  private OutputCheck() {}

  /** The errors of one manifest, taken alone. */
  static List<String> errors(ObjectNode target) {
    return errors(List.of(new Manifest("", target, Map.of()))).map(LintFinding::message).toList();
  }

  /**
   * Takes the refused settings out of the manifest's spec.config.
   *
   * @return the reason for each, by its key
   */
  static Map<String, String> removeRefusedSettings(ObjectNode target) {
    Map<String, String> refused = new LinkedHashMap<>();
    if (!(target.at("/spec/config") instanceof ObjectNode config)) {
      return refused;
    }
    // One check can hide the next, so this goes on until none finds more.
    for (int before = -1; before != config.size(); ) {
      before = config.size();
      for (String error : errors(target)) {
        for (String part : error.split(" (?=spec\\.config\\[)", -1)) {
          Matcher setting = Pattern.compile("(?s)spec\\.config\\[(.*?)]:? (.*)").matcher(part);
          if (setting.matches() && config.remove(setting.group(1)) != null) {
            refused.put(setting.group(1), setting.group(2).replaceFirst("^is ", "it is "));
          }
        }
      }
    }
    if (config.isEmpty()) {
      target.withObjectProperty("spec").remove("config");
    }
    return refused;
  }

  /** Skips each resource whose counterpart fails, alone or beside the others. */
  static void skipRefused(List<StrimziResource> sources) {
    List<LintFinding> errors;
    do {
      List<Manifest> manifests = new ArrayList<>();
      for (int index = 0; index < sources.size(); index++) {
        for (ObjectNode target : sources.get(index).targets) {
          manifests.add(new Manifest(Integer.toString(index), target, Map.of()));
        }
      }
      errors = errors(manifests).toList();
      errors.forEach(error -> skip(sources.get(Integer.parseInt(error.file())), error.message()));
    } while (!errors.isEmpty());
  }

  static void skip(StrimziResource source, String error) {
    source.skip(
        ConversionNote.Kind.AFFECTS_CLIENTS, "Skipped: lint would refuse the result: " + error);
  }

  private static Stream<LintFinding> errors(List<Manifest> manifests) {
    return Lint.of(new ManifestFiles(manifests, List.of()), "default", key -> false)
        .findings()
        .stream()
        .filter(LintFinding::fails);
  }
}

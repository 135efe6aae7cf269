package dev.castellan.cli.manifest;

import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.settings.Spelling;
import dev.castellan.core.text.DnsLabels;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Api;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The checks on a manifest's metadata, which no CRD's schema covers. */
public final class MetadataValidator {
  private static final Pattern NAME =
      Pattern.compile(
          "(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
  private static final Pattern NAMESPACE = Pattern.compile(DnsLabels.PATTERN);
  private static final List<String> FIELDS =
      List.of(ObjectMeta.class.getAnnotation(JsonPropertyOrder.class).value());
  private static final List<String> ANNOTATIONS =
      List.of(
          Annotations.PAUSED,
          Annotations.FORCE_DELETE,
          Annotations.PRODUCERS_STOPPED,
          Annotations.PURGE,
          Annotations.APPROVE_ADOPTION,
          Annotations.ACKNOWLEDGE_LOSS,
          Annotations.DELETE_HELD,
          Annotations.KEEP_HELD,
          Annotations.RESTART,
          Annotations.REBALANCE,
          Annotations.REBALANCE_DONE,
          Annotations.REPLACE_CA,
          Annotations.ROTATE);

  private MetadataValidator() {}

  /** Whether Kubernetes takes this as the name of a resource. */
  public static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  static List<LintFinding> check(Manifest manifest) {
    List<LintFinding> findings = new ArrayList<>();
    JsonNode metadata = manifest.content().path("metadata");
    if (!metadata.hasNonNull("name")) {
      findings.add(manifest.error("metadata.name is missing. Add it."));
    } else if (!metadata.get("name").isTextual()) {
      findings.add(manifest.error("metadata.name must be text. Put it in quotes."));
    } else if (!isName(manifest.name())) {
      findings.add(
          manifest.error(
              "metadata.name may hold only lower-case letters, digits, '-' and '.'. Choose another"
                  + (manifest.is(KafkaTopic.class)
                      ? ", and put the name in Kafka in spec.topicName."
                      : ".")));
    }
    if (metadata.hasNonNull("namespace") && !metadata.get("namespace").isTextual()) {
      findings.add(manifest.error("metadata.namespace must be text. Put it in quotes."));
    } else if (!NAMESPACE.matcher(manifest.namespace("default")).matches()) {
      findings.add(
          manifest.error(
              "metadata.namespace may hold only 63 lower-case letters, digits and '-'. Correct it."));
    }
    for (String field : metadata.propertyStream().map(Map.Entry::getKey).toList()) {
      if (!FIELDS.contains(field)) {
        findings.add(
            manifest.error(
                "metadata." + field + " is not a field." + Spelling.hint(field, FIELDS)));
      }
    }
    findings.addAll(textMap(manifest, "labels"));
    findings.addAll(textMap(manifest, "annotations"));
    for (Map.Entry<String, JsonNode> annotation : metadata.path("annotations").properties()) {
      String key = annotation.getKey();
      String hint =
          key.startsWith(Api.GROUP) && !ANNOTATIONS.contains(key)
              ? Spelling.hint(key, ANNOTATIONS)
              : "";
      if (!hint.isEmpty()) {
        findings.add(manifest.warning("metadata.annotations." + key + " has no effect." + hint));
      }
    }
    return findings;
  }

  private static List<LintFinding> textMap(Manifest manifest, String field) {
    JsonNode map = manifest.content().path("metadata").path(field);
    if (!map.isObject() && !map.isNull() && !map.isMissingNode()) {
      return List.of(manifest.error("metadata." + field + " must be a map."));
    }
    return map.properties().stream()
        .filter(entry -> !entry.getValue().isTextual() && !entry.getValue().isNull())
        .map(
            entry ->
                manifest.error(
                    "metadata.%s.%s must be text. Put it in quotes."
                        .formatted(field, entry.getKey())))
        .toList();
  }
}

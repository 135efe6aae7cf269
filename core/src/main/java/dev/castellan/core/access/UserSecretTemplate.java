package dev.castellan.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.text.LabelSyntax;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.Api;
import dev.castellan.crds.Labels;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The labels and annotations of spec.secretTemplate.
 *
 * @param ignored the keys that are left out, since they are the operator's
 */
public record UserSecretTemplate(
    Map<String, String> labels, Map<String, String> annotations, List<String> ignored) {
  /** Kubernetes takes 256 KiB of annotations, the operator's and other tools' included. */
  private static final int MAX_ANNOTATION_KIB = 128;

  /**
   * @throws InvalidAccessException when Kubernetes would refuse the Secret
   */
  public static UserSecretTemplate of(KafkaUserSpec spec) {
    KafkaUserSpec.SecretTemplate template = spec.secretTemplate();
    if (template == null) {
      return new UserSecretTemplate(Map.of(), Map.of(), List.of());
    }
    List<String> ignored = new ArrayList<>();
    Map<String, String> labels = entries("labels", template.labels(), ignored);
    labels.forEach(
        (key, value) -> {
          if (!LabelSyntax.isValue(value)) {
            throw new InvalidAccessException(
                "spec.secretTemplate.labels has a value for %s that no label can have. Use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, or make it an annotation."
                    .formatted(key));
          }
        });
    Map<String, String> annotations = entries("annotations", template.annotations(), ignored);
    if (annotations.toString().getBytes(UTF_8).length > MAX_ANNOTATION_KIB * 1024) {
      throw new InvalidAccessException(
          "spec.secretTemplate.annotations holds more than %d KiB. Shorten them."
              .formatted(MAX_ANNOTATION_KIB));
    }
    return new UserSecretTemplate(labels, annotations, ignored);
  }

  Optional<String> warning() {
    return ignored.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "spec.secretTemplate cannot set the operator's own keys, so these are left out: %s."
                .formatted(NameList.some(ignored)));
  }

  private static Map<String, String> entries(
      String field, @Nullable Map<String, String> given, List<String> ignored) {
    Map<String, String> entries = new TreeMap<>();
    if (given == null) {
      return entries;
    }
    new TreeMap<>(given)
        .forEach(
            (key, value) -> {
              if (!LabelSyntax.isKey(key)) {
                throw new InvalidAccessException(
                    "spec.secretTemplate.%s has the key %s, which Kubernetes refuses. Use up to 63 letters, digits, '-', '_' and '.', after an optional prefix such as example.com/."
                        .formatted(field, PrintableText.quote(key)));
              } else if (key.startsWith(Api.GROUP + "/") || key.equals(Labels.MANAGED_BY)) {
                ignored.add(key);
              } else if (value != null) {
                entries.put(key, value);
              }
            });
    return entries;
  }
}

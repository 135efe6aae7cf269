package dev.castellan.core.tenant;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Kubernetes' rules for matching labels. */
public final class LabelSelectors {
  private LabelSelectors() {}

  public static boolean selects(LabelSelector selector, Map<String, String> labels) {
    return selects(selector, labels, key -> true);
  }

  /**
   * @param known the keys whose requirements count
   */
  static boolean selects(
      LabelSelector selector, Map<String, String> labels, Predicate<String> known) {
    Map<String, String> exact = Objects.requireNonNullElse(selector.getMatchLabels(), Map.of());
    List<LabelSelectorRequirement> expressions =
        Objects.requireNonNullElse(selector.getMatchExpressions(), List.of());
    return exact.entrySet().stream()
            .filter(label -> known.test(label.getKey()))
            .allMatch(labels.entrySet()::contains)
        && expressions.stream()
            .filter(expression -> known.test(expression.getKey()))
            .allMatch(expression -> meets(expression, labels));
  }

  private static boolean meets(LabelSelectorRequirement expression, Map<String, String> labels) {
    if (expression.getKey() == null) {
      return false;
    }
    String value = labels.get(expression.getKey());
    boolean listed =
        value != null && expression.getValues() != null && expression.getValues().contains(value);
    return switch (String.valueOf(expression.getOperator())) {
      case "In" -> listed;
      case "NotIn" -> !listed;
      case "Exists" -> value != null;
      case "DoesNotExist" -> value == null;
      default -> false;
    };
  }
}

package dev.castellan.core.settings;

import java.util.List;
import java.util.SortedMap;

/**
 * A map of settings, read.
 *
 * @param values the settings that could be read, as the text that Kafka reads back
 * @param problems what is wrong with the others, in the order of their keys
 */
public record ParsedSettings(SortedMap<String, String> values, List<Problem> problems) {
  /**
   * One setting that is refused.
   *
   * @param message whole sentences that name the field, the cause and the way out
   */
  public record Problem(String key, String message) {}

  public boolean valid() {
    return problems.isEmpty();
  }

  public List<String> messages() {
    return problems.stream().map(Problem::message).toList();
  }
}

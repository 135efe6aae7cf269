package dev.castellan.core.settings;

import java.util.List;
import java.util.SortedMap;

/**
 * A map of settings, read.
 *
 * @param values the settings that could be read, as the text that Kafka reads back
 * @param problems for each of the others, in the order of their keys, whole sentences that name the
 *     field, the cause and the way out
 */
public record ParsedSettings(SortedMap<String, String> values, List<String> problems) {}

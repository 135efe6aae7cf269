package dev.castellan.crds.topic;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What deleting a KafkaTopic does to its topic. */
public enum DeletionPolicy {
  @JsonProperty("Delete")
  DELETE,
  @JsonProperty("Retain")
  RETAIN,
  @JsonProperty("Protect")
  PROTECT
}

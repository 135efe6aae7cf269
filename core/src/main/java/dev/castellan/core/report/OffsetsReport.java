package dev.castellan.core.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Where a connector would go on from. */
public record OffsetsReport(String connector, List<Offset> offsets) {

  /** As Connect gives it: a source connector chooses the fields of both, a sink's are Kafka's. */
  public record Offset(JsonNode partition, JsonNode offset) {}
}

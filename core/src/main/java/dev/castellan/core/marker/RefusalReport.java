package dev.castellan.core.marker;

import java.util.List;

/**
 * The changes that one node's guard has refused, and that the operator has yet to acknowledge.
 *
 * @param cursor passing it to the next call acknowledges these refusals
 */
public record RefusalReport(String cursor, List<ChangeRefusal> refusals) {

  /** A header line, then one line per refusal. */
  public String format() {
    return new FormFields().with("cursor", cursor).withLines(refusals, RefusalReport::fields);
  }

  public static RefusalReport parse(String text) {
    return new RefusalReport(
        FormFields.header(text).text("cursor"),
        FormFields.lines(text).map(RefusalReport::refusal).toList());
  }

  private static FormFields fields(ChangeRefusal refusal) {
    return new FormFields()
        .with("change", refusal.change())
        .with("reason", refusal.reason())
        .with("clientId", refusal.clientId())
        .with("principal", refusal.principal())
        .with("address", refusal.address());
  }

  private static ChangeRefusal refusal(FormFields line) {
    return new ChangeRefusal(
        line.text("change"),
        line.text("reason"),
        line.text("clientId"),
        line.text("principal"),
        line.text("address"));
  }
}

package dev.castellan.core.marker;

import java.util.List;

/** The clients that one node has served within the time that the operator asked about. */
public record ClientReport(Coverage coverage, List<SeenClient> clients) {

  /** Whether the node can name every client of that time. */
  public enum Coverage {
    COMPLETE,
    /** Its record began within that time, after an upgrade or a crash. */
    STARTED_RECENTLY,
    /** It had no room for all of them. */
    OVERFLOWED
  }

  /** A header line, then one line per client. */
  public String format() {
    return new FormFields().with("coverage", coverage).withLines(clients, ClientReport::fields);
  }

  /** Throws IllegalArgumentException for a text that is damaged. */
  public static ClientReport parse(String text) {
    return new ClientReport(
        Coverage.valueOf(FormFields.header(text).text("coverage")),
        FormFields.lines(text).map(ClientReport::client).toList());
  }

  private static FormFields fields(SeenClient client) {
    return new FormFields()
        .with("listener", client.listener())
        .with("principal", client.principal())
        .with("clientId", client.clientId())
        .with("address", client.address())
        .with("foreignCertificate", client.foreignCertificate())
        .with("notGranted", client.notGranted());
  }

  private static SeenClient client(FormFields line) {
    return new SeenClient(
        line.text("listener"),
        line.text("principal"),
        line.text("clientId"),
        line.text("address"),
        line.flag("foreignCertificate"),
        line.list("notGranted"));
  }
}

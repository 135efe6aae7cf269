package dev.castellan.core.marker;

import dev.castellan.core.marker.Marker.Blocked;
import java.util.List;
import java.util.Set;

/**
 * What a controller's guard has seen clients do.
 *
 * @param cursor pass it to the next call, to get only later alterations
 * @param complete false if alterations since the given cursor may be missing, as after a restart
 * @param altered the topics whose settings someone other than the operator asked to alter
 * @param markerVersion changes whenever the guard itself has written markers
 * @param metadataChanges grows with each change of the cluster's metadata, whoever made it
 * @param blocked refused creations of deleted topics that have no marker yet
 */
public record ChangeReport(
    String cursor,
    boolean complete,
    Set<String> altered,
    String markerVersion,
    long metadataChanges,
    List<Blocked> blocked) {

  /** A header line, then one line per refusal. */
  public String format() {
    return new FormFields()
        .with("cursor", cursor)
        .with("complete", complete)
        .with("altered", altered)
        .with("markerVersion", markerVersion)
        .with("metadataChanges", metadataChanges)
        .withLines(blocked, ChangeReport::fields);
  }

  public static ChangeReport parse(String text) {
    FormFields header = FormFields.header(text);
    return new ChangeReport(
        header.text("cursor"),
        header.flag("complete"),
        Set.copyOf(header.list("altered")),
        header.text("markerVersion"),
        header.number("metadataChanges"),
        FormFields.lines(text).map(ChangeReport::blocked).toList());
  }

  private static FormFields fields(Blocked client) {
    return new FormFields()
        .with("topic", client.topic())
        .with("clientId", client.clientId())
        .with("address", client.address());
  }

  private static Blocked blocked(FormFields line) {
    return new Blocked(line.text("topic"), line.text("clientId"), line.text("address"), null);
  }
}

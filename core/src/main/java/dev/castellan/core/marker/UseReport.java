package dev.castellan.core.marker;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's record of use, as its guard serves it and checkpoints it.
 *
 * @param at the node's clock when it made the report
 * @param since when the record began
 * @param stoppedAt when the node last went down; null if it never has
 * @param startedAt when it last came up
 * @param blindUntil use before this may be missing, after a crash or an overflow
 * @param running false only in the checkpoint of a clean shutdown
 * @param denied not checkpointed, since a client that still runs is denied again
 */
public record UseReport(
    Instant at,
    Instant since,
    @Nullable Instant stoppedAt,
    Instant startedAt,
    @Nullable Instant blindUntil,
    boolean running,
    List<ClientUse> clients,
    List<DeniedRequest> denied) {

  /** A header line, then one line per topic and client. */
  public String format() {
    return new FormFields()
        .with("at", at)
        .with("since", since)
        .with("stoppedAt", stoppedAt)
        .with("startedAt", startedAt)
        .with("blindUntil", blindUntil)
        .with("running", running)
        // In the header, because release 0.1.0 would take any line for a use.
        .with("denied", denied.stream().map(UseReport::fields).toList())
        .with("lines", clients.size())
        .withLines(clients, UseReport::line);
  }

  /** Throws IllegalArgumentException for a text that is damaged or cut short. */
  public static UseReport parse(String text) {
    FormFields header = FormFields.header(text);
    List<ClientUse> clients = FormFields.lines(text).map(UseReport::client).toList();
    if (header.number("lines") != clients.size()) {
      throw new IllegalArgumentException("The record of use is cut short.");
    }
    return new UseReport(
        header.instant("at"),
        header.instant("since"),
        header.optionalInstant("stoppedAt"),
        header.instant("startedAt"),
        header.optionalInstant("blindUntil"),
        header.flag("running"),
        clients,
        header.list("denied").stream().map(FormFields::parse).map(UseReport::request).toList());
  }

  /** The same report on a clock that is {@code skew} ahead of the node's. */
  public UseReport shift(Duration skew) {
    return new UseReport(
        at.plus(skew),
        since.plus(skew),
        plus(stoppedAt, skew),
        startedAt.plus(skew),
        plus(blindUntil, skew),
        running,
        clients.stream().map(use -> shift(use, skew)).toList(),
        denied.stream().map(request -> shift(request, skew)).toList());
  }

  private static ClientUse shift(ClientUse use, Duration skew) {
    return new ClientUse(
        use.topic(),
        use.clientId(),
        use.principal(),
        use.address(),
        plus(use.lastRead(), skew),
        plus(use.lastWrite(), skew));
  }

  private static DeniedRequest shift(DeniedRequest one, Duration skew) {
    return new DeniedRequest(
        one.topic(), one.clientId(), one.principal(), one.address(), one.at().plus(skew));
  }

  private static @Nullable Instant plus(@Nullable Instant instant, Duration skew) {
    return instant == null ? null : instant.plus(skew);
  }

  private static FormFields fields(DeniedRequest request) {
    return new FormFields()
        .with("topic", request.topic())
        .with("clientId", request.clientId())
        .with("principal", request.principal())
        .with("address", request.address())
        .with("at", request.at());
  }

  private static DeniedRequest request(FormFields fields) {
    return new DeniedRequest(
        fields.text("topic"),
        fields.text("clientId"),
        fields.text("principal"),
        fields.text("address"),
        fields.instant("at"));
  }

  private static FormFields line(ClientUse use) {
    return new FormFields()
        .with("topic", use.topic())
        .with("clientId", use.clientId())
        .with("principal", use.principal())
        .with("address", use.address())
        .with("read", use.lastRead())
        .with("write", use.lastWrite());
  }

  private static ClientUse client(FormFields line) {
    return new ClientUse(
        line.text("topic"),
        line.text("clientId"),
        line.text("principal"),
        line.text("address"),
        line.optionalInstant("read"),
        line.optionalInstant("write"));
  }
}

package dev.castellan.core.deletion;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * A hold is named after its latest deletion, and an answer covers the deletions asked for up to
 * then. So an answer stays valid while it is carried out, needs no stored state, and approves
 * nothing later. A check sum keeps a typing error, or another cluster's id, from covering anything.
 */
public final class MassDeletionHoldId {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss").withZone(ZoneOffset.UTC);

  private MassDeletionHoldId() {}

  public static String of(String clusterUid, Instant latestRequest) {
    String time = TIME.format(latestRequest);
    return "%s-%04x".formatted(time, (clusterUid + time).hashCode() & 0xffff);
  }

  public static boolean covers(String clusterUid, @Nullable String id, DeletionRequest request) {
    if (id == null || id.lastIndexOf('-') < 0) {
      return false;
    }
    try {
      Instant latest = TIME.parse(id.substring(0, id.lastIndexOf('-')), Instant::from);
      return id.equals(of(clusterUid, latest)) && !request.requestedAt().isAfter(latest);
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}

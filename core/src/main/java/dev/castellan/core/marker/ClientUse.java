package dev.castellan.core.marker;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When one client last read and wrote a topic. Its texts are raw: show them through {@link
 * ClientText#escape}.
 *
 * @param principal such as {@code User:billing}
 * @param address its IP address; empty for the entry that stands for all the clients that the guard
 *     had no room to tell apart
 */
public record ClientUse(
    String topic,
    String clientId,
    String principal,
    String address,
    @Nullable Instant lastRead,
    @Nullable Instant lastWrite) {

  public ClientUse {
    address = ClientAddress.canonical(address);
  }

  public boolean identified() {
    return !address.isEmpty();
  }

  /** The later of the last read and the last write. */
  public Instant lastUse() {
    Instant read = lastRead == null ? Instant.EPOCH : lastRead;
    return lastWrite != null && lastWrite.isAfter(read) ? lastWrite : read;
  }
}

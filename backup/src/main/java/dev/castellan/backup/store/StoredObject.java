package dev.castellan.backup.store;

import java.time.Instant;

/**
 * An entry of a listing.
 *
 * @param name its key, less the prefix that was listed
 */
public record StoredObject(String name, long size, Instant modified) {}

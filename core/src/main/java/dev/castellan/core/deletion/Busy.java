package dev.castellan.core.deletion;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A topic is in use, or may be.
 *
 * @param evidence whole sentences
 * @param until when it will count as idle if nothing more happens; null while the use goes on
 */
public record Busy(String evidence, @Nullable Instant until) {}

package dev.castellan.core.backup;

import org.jspecify.annotations.Nullable;

/**
 * Where archives are.
 *
 * @param destination {@code s3://bucket} or {@code s3://bucket/prefix}
 * @param endpoint null for Amazon's
 * @param region null for the bucket's own at Amazon, and us-east-1 elsewhere
 */
public record StoreLocation(
    String destination, @Nullable String endpoint, @Nullable String region) {
  private static final String SCHEME = "s3://";

  public String bucket() {
    return path().split("/", 2)[0];
  }

  /** Empty, or ending in one slash. */
  public String prefix() {
    String prefix = path().substring(bucket().length()).replaceAll("^/+|/+$", "");
    return prefix.isEmpty() ? "" : prefix + "/";
  }

  private String path() {
    return destination.substring(SCHEME.length());
  }
}

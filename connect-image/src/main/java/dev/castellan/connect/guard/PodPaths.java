package dev.castellan.connect.guard;

import java.nio.file.Path;

/** Finds the pod's files below the working directory, which in a pod is the root. */
public final class PodPaths {
  private PodPaths() {}

  public static Path at(String absolute) {
    return Path.of(absolute.substring(1)).toAbsolutePath();
  }
}

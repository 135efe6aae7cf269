package dev.castellan.connect.plugin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Puts a container's last message into its pod's status, where the operator reads it. */
public final class TerminationMessage {
  private TerminationMessage() {}

  /** The working directory stands for the pod's root. */
  public static void write(String message) {
    try {
      Files.writeString(Path.of("dev/termination-log"), message.replaceAll("\\p{Cntrl}", " "));
    } catch (IOException unwritable) {
      System.err.println("Could not write the termination message: " + unwritable);
    }
  }
}

package dev.castellan.connect.plugin;

import java.io.IOException;

/** A failure whose message is written for the KafkaConnect's status. */
final class PluginException extends IOException {
  private static final long serialVersionUID = 1L;

  PluginException(String message) {
    super(message);
  }
}

package dev.castellan.broker.launcher;

import dev.castellan.core.log.HandshakeLogLimit;
import java.util.Objects;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;

/** Puts the {@link HandshakeLogLimit} on a node's log. A logger at DEBUG or TRACE has no limit. */
final class NodeLogFilter extends AbstractFilter {
  private final HandshakeLogLimit limit = new HandshakeLogLimit();

  /**
   * The ConfigMap cannot name this class: during a roll, pods of an older image read it too. So the
   * filter is added again whenever Log4j reloads that file.
   */
  static void install() {
    LoggerContext context = LoggerContext.getContext(false);
    NodeLogFilter filter = new NodeLogFilter();
    context.addPropertyChangeListener(change -> filter.addTo(context));
    filter.addTo(context);
  }

  @Override
  public Result filter(LogEvent event) {
    return LogManager.getLogger(event.getLoggerName()).isDebugEnabled()
            || limit.admits(
                event.getMessage().getFormattedMessage(),
                Objects.toString(event.getThrown(), ""),
                event.getTimeMillis())
        ? Result.NEUTRAL
        : Result.DENY;
  }

  private synchronized void addTo(LoggerContext context) {
    LoggerConfig root = context.getConfiguration().getRootLogger();
    if (!root.hasFilter()) {
      root.addFilter(this);
    }
  }
}

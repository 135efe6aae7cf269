package dev.castellan.operator;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import dev.castellan.core.log.HandshakeLogLimit;

/** Puts the {@link HandshakeLogLimit} on the lines of Kafka's clients. logback.xml names it. */
public final class OperatorLogFilter extends Filter<ILoggingEvent> {
  private final HandshakeLogLimit limit = new HandshakeLogLimit();

  @Override
  public FilterReply decide(ILoggingEvent event) {
    return !event.getLoggerName().startsWith("org.apache.kafka.")
            || limit.admits(event.getFormattedMessage(), "", event.getTimeStamp())
        ? FilterReply.NEUTRAL
        : FilterReply.DENY;
  }
}

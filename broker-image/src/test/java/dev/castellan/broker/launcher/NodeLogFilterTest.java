package dev.castellan.broker.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.Filter.Result;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;
import org.junit.jupiter.api.Test;

class NodeLogFilterTest {
  @Test
  void aLoggerAtDebugShowsEveryAttempt() {
    String logger = NodeLogFilterTest.class.getName();
    LogEvent failure =
        Log4jLogEvent.newBuilder()
            .setLoggerName(logger)
            .setLevel(Level.INFO)
            .setMessage(new SimpleMessage("Failed authentication with /a (channelId=1) (refused)"))
            .build();
    NodeLogFilter filter = new NodeLogFilter();
    assertThat(filter.filter(failure)).isEqualTo(Result.NEUTRAL);
    assertThat(filter.filter(failure)).isEqualTo(Result.DENY);

    Configurator.setLevel(logger, Level.DEBUG);
    assertThat(filter.filter(failure)).isEqualTo(Result.NEUTRAL);
  }
}

package dev.castellan.operator.topic.deletion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.model.Broker;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class BrokerUptimeTrackerTest {
  private static final Instant START = Instant.parse("2030-01-01T12:00:00Z");

  private final BrokerUptimeTracker presence = new BrokerUptimeTracker();

  @Test
  void aBrokerIsDownOnlyForAsLongAsItWasWatched() {
    List<Broker> down = List.of(new Broker(1, "host", null, false));
    presence.observe(down, START);
    presence.observe(down, START.plusSeconds(30));
    assertThat(presence.downSince(List.of(), START.plusSeconds(30))).containsEntry(1, START);

    Instant later = START.plusSeconds(61);
    presence.observe(down, later);
    assertThat(presence.downSince(List.of(), later)).containsEntry(1, later);
  }

  @Test
  void brokersAreUpOnlyForAsLongAsTheyWereWatched() {
    List<Broker> up = List.of(new Broker(1, "host", null, true));
    presence.observe(up, START);
    presence.observe(up, START.plusSeconds(30));
    assertThat(presence.allUpSince()).isEqualTo(START);

    presence.observe(up, START.plusSeconds(61));
    assertThat(presence.allUpSince()).isEqualTo(START.plusSeconds(61));
  }
}

package dev.castellan.core.marker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefusalEventLimiterTest {
  private static final Instant NOW = Instant.EPOCH;

  private final RefusalEventLimiter limiter = new RefusalEventLimiter();

  @Test
  void oneRefusalBySeveralNodesGetsOneEventAnHour() {
    assertThat(admitted(i -> refusal(0, 0, 0))).isOne();
    assertThat(limiter.admits(refusal(0, 0, 0), NOW.plus(RefusalEventLimiter.WINDOW))).isTrue();
  }

  @Test
  void aFloodFromOneClientLeavesRoomForOthersAndAllAreBounded() {
    long ofClient = admitted(i -> refusal(i, 0, 0));
    long ofAddress = admitted(i -> refusal(0, i, 1));
    long ofOthers = admitted(i -> refusal(0, 0, 2 + i));

    assertThat(ofClient).isEqualTo(RefusalEventLimiter.MAX_PER_CLIENT);
    assertThat(ofAddress).isEqualTo(RefusalEventLimiter.MAX_PER_ADDRESS);
    assertThat(ofClient + ofAddress + ofOthers).isEqualTo(RefusalEventLimiter.MAX_PER_CLUSTER);
  }

  private long admitted(IntFunction<ChangeRefusal> refusals) {
    return IntStream.range(0, 1000).filter(i -> limiter.admits(refusals.apply(i), NOW)).count();
  }

  private static ChangeRefusal refusal(int topic, int client, int address) {
    return new ChangeRefusal("delete topic t" + topic, "", "c" + client, "User:ann", "a" + address);
  }
}

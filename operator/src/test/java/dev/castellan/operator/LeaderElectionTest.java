package dev.castellan.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ShiftedClock;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LeaderElectionTest {
  @Test
  void oneLeadsAtATimeAndALeaseThatWasTakenIsNotConfirmed() throws Exception {
    try (MockApi api = new MockApi();
        LeaderElection second =
            new LeaderElection(
                api.client(), "castellan", "castellan", "second", Clock.systemUTC())) {
      LeaderElection first =
          new LeaderElection(api.client(), "castellan", "castellan", "first", Clock.systemUTC());
      first.await(() -> {});
      Future<?> takeover =
          Executors.newSingleThreadExecutor(DaemonThreads.daemons("standby"))
              .submit(
                  () -> {
                    second.await(() -> {});
                    return null;
                  });
      assertThat(first.confirm()).isTrue();
      assertThat(second.confirm()).isFalse();

      first.close();
      takeover.get(60, TimeUnit.SECONDS);
      assertThat(first.confirm()).isFalse();
      assertThat(second.confirm()).isTrue();

      api.fail(request -> true);
      assertThat(second.confirm()).as("what cannot be found out is not confirmed").isFalse();
      api.fail(request -> false);
    }
  }

  @Test
  void aLeaderThatWakesAfterItsLeaseKnowsItWithoutAsking() throws Exception {
    ShiftedClock clock = new ShiftedClock(Duration.ZERO);
    try (MockApi api = new MockApi();
        LeaderElection election =
            new LeaderElection(api.client(), "castellan", "castellan", "only", clock)) {
      election.await(() -> {});
      assertThat(election.lapsed()).isFalse();

      clock.advance(Duration.ofSeconds(21));
      assertThat(election.lapsed()).isTrue();
    }
  }
}

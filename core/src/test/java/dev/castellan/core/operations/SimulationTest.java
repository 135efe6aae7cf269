package dev.castellan.core.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Thousands of random histories. {@code -Dhistories=N} runs more. */
class SimulationTest {
  private static final int HISTORIES = Integer.getInteger("histories", 2000);
  private static final Map<RestartRule, String> HARM =
      Map.of(
          RestartRule.KEEP_MIN_ISR,
          "under its minimum ISR",
          RestartRule.KEEP_QUORUM,
          "cost the quorum",
          RestartRule.ONE_AT_A_TIME,
          "a bad change reached a second pod",
          RestartRule.NAMES_RESOLVE,
          "a leader that cannot be reached");

  @Test
  void everyStepIsSafeAndTheClusterConvergesOnceFaultsStop() {
    Set<Class<?>> taken = run(EnumSet.allOf(RestartRule.class));

    // The simulation has no internal topics; ReplicationTest covers their step.
    taken.add(ClusterOperation.SetMinIsr.class);
    assertThat(taken)
        .as("the kinds of step that the histories led to")
        .containsExactlyInAnyOrder(ClusterOperation.class.getPermittedSubclasses());
  }

  @ParameterizedTest
  @EnumSource(RestartRule.class)
  void aRuleTakenOutIsCaught(RestartRule rule) {
    assertThatThrownBy(() -> run(EnumSet.complementOf(EnumSet.of(rule))))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(HARM.get(rule));
  }

  private static Set<Class<?>> run(Set<RestartRule> rules) {
    Set<Class<?>> taken = new HashSet<>();
    for (long seed = 0; seed < HISTORIES; seed++) {
      History history = new History(seed, rules);
      history.run();
      taken.addAll(history.taken);
    }
    return taken;
  }
}

package dev.castellan.core.connect;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserAcls;
import dev.castellan.core.cluster.LogLevels;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectSpec;
import dev.castellan.crds.user.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What can be found wrong with a KafkaConnect without its cluster. */
public final class ConnectValidation {
  private ConnectValidation() {}

  /** Each names its field, the cause and the way out. */
  public static List<String> problems(KafkaConnect connect) {
    KafkaConnectSpec spec = connect.spec();
    List<Runnable> checks = new ArrayList<>();
    checks.add(() -> WorkerSettings.of(spec.config()));
    checks.add(() -> LogLevels.of(spec.logging()));
    List<Grant> access = Objects.requireNonNullElse(spec.access(), List.of());
    IntStream.range(0, access.size())
        .forEach(
            i -> checks.add(() -> UserAcls.of("spec.access[" + i + "]", access.get(i), "any")));
    List<String> problems = new ArrayList<>();
    for (Runnable check : checks) {
      try {
        check.run();
      } catch (SpecRefusedException | InvalidAccessException invalid) {
        problems.add(String.valueOf(invalid.getMessage()));
      }
    }
    return problems;
  }
}

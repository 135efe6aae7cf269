package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** The built kubectl plugin. */
public final class Plugin {
  private Plugin() {}

  /** Runs it as kubectl finds it, and prints what a user would see. */
  public static Command run(String input, String line) {
    Command run = quietly(input, line);
    System.out.println("$ kubectl castellan " + line + "\n" + run.all());
    return run;
  }

  public static Command quietly(String input, String line) {
    return Command.attempt(
        input, Command.words(List.of("env", path(), "kubectl", "castellan"), line.split(" ")));
  }

  /** Runs it on a terminal, where it asks its questions. Both its streams are in the output. */
  public static Command onTerminal(String typed, String line) {
    return Command.attempt(
        typed, "env", path(), "script", "-qec", "kubectl castellan " + line, "/dev/null");
  }

  private static String path() {
    return "PATH=" + Path.of("cli/target").toAbsolutePath() + ":" + System.getenv("PATH");
  }

  /** The output of a run in a namespace, which must end with this code. */
  public static String expect(String namespace, int exitCode, String input, String line) {
    Command run = run(input, line + " -n " + namespace);
    assertThat(run.exitCode()).as(run.all()).isEqualTo(exitCode);
    return run.out();
  }
}

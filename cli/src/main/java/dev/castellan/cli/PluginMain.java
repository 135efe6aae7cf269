package dev.castellan.cli;

import dev.castellan.cli.command.RootCommand;
import dev.castellan.cli.terminal.Terminal;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** Runs the plugin on the process's own streams. */
public final class PluginMain {
  private PluginMain() {}

  public static void main(String[] arguments) {
    // Libraries' logs would break the promise of one line per error.
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    boolean interactive = Boolean.getBoolean("castellan.terminal");
    boolean colour =
        interactive && System.getenv("NO_COLOR") == null && !"dumb".equals(System.getenv("TERM"));
    System.exit(RootCommand.run(new Terminal(System.in, out, err, interactive, colour), arguments));
  }
}

package dev.castellan.cli.command;

import dev.castellan.cli.terminal.OutputFormat;
import dev.castellan.cli.terminal.Terminal;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

@Command(
    name = "completion",
    description = "Print a bash or zsh script that completes kubectl-castellan.")
final class CompletionCommand extends Subcommand {
  /** The first argument when kubectl asks, through the link kubectl_complete-castellan. */
  static final String KUBECTL_REQUEST = "__complete";

  @CommandLine.Spec private @Nullable CommandSpec spec;

  @Override
  int run(RootCommand plugin) {
    CommandSpec root = Objects.requireNonNull(spec).root();
    plugin.terminal.out().print(AutoComplete.bash(root.name(), root.commandLine()));
    return ExitCodes.OK;
  }

  /**
   * Prints the words that the last one can become, then kubectl's directive: :0 offers files too,
   * :4 does not.
   */
  static int answerKubectl(CommandLine root, Terminal terminal, String[] words) {
    String typed = words.length == 0 ? "" : words[words.length - 1];
    String before = words.length < 2 ? "" : words[words.length - 2];
    CommandLine command =
        Arrays.stream(words)
            .limit(Math.max(0, words.length - 1))
            .map(root.getSubcommands()::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(root);
    var option = command.getCommandSpec().optionsMap().get(before);
    Collection<String> choices;
    if (option != null && option.arity().min() > 0) {
      choices = option.type() == OutputFormat.class ? List.of("json", "yaml") : List.of();
    } else {
      choices =
          typed.startsWith("-")
              ? command.getCommandSpec().optionsMap().keySet()
              : command.getSubcommands().keySet();
    }
    choices.stream().filter(choice -> choice.startsWith(typed)).sorted().forEach(terminal::line);
    terminal.line(option != null && option.paramLabel().startsWith("FILE") ? ":0" : ":4");
    return ExitCodes.OK;
  }
}

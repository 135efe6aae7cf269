package dev.castellan.cli.command;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/**
 * A command under {@link RootCommand}. It returns an {@link ExitCodes} code, or throws
 * CommandException.
 */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable RootCommand parent;

  @Override
  public final Integer call() {
    return run(Objects.requireNonNull(parent));
  }

  abstract int run(RootCommand plugin);
}

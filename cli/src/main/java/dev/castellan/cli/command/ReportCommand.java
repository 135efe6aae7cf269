package dev.castellan.cli.command;

import dev.castellan.cli.kube.QueryClient;
import dev.castellan.cli.report.ReportArchive.Written;
import dev.castellan.cli.report.ReportCollector;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.core.settings.Sizes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Write one archive of resources, status, Events, logs and versions, without passwords, keys or records.")
final class ReportCommand extends Subcommand {
  /** A report is often wanted because the operator is down. */
  private static final Duration OPERATOR_TIMEOUT = Duration.ofSeconds(3);

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "The zip file to write. Default: castellan-report-TIME.zip.")
  private @Nullable Path file;

  @Option(
      names = "--operator-namespace",
      paramLabel = "NAME",
      description = "Where the operator runs, if you may not list the pods of all namespaces.")
  private @Nullable String operatorNamespace;

  @Option(
      names = "--limit",
      paramLabel = "COUNT",
      description = "The most resources of one kind. Default: 500.")
  private int limit = 500;

  @Option(
      names = "--tail",
      paramLabel = "LINES",
      description = "The most lines of one log; 0 leaves the logs out. Default: 1000.")
  private int tail = 1000;

  @Override
  int run(RootCommand plugin) {
    if (limit < 1 || tail < 0) {
      throw new CommandException("--limit must be at least 1, and --tail at least 0.");
    }
    Instant now = plugin.clock.instant().truncatedTo(ChronoUnit.SECONDS);
    Path path =
        Objects.requireNonNullElse(
            file, Path.of("castellan-report-" + now.toString().replaceAll("[-:]", "") + ".zip"));
    if (Files.exists(path)) {
      throw new CommandException(path + " exists. Remove it, or choose another --file.");
    }
    var options =
        new ReportCollector.Options(
            plugin.namespace(),
            plugin.scope().allNamespaces(),
            operatorNamespace,
            limit,
            tail,
            plugin.timeout());
    var questions =
        new QueryClient(plugin.client(), plugin.waiting(), plugin.timeout(OPERATOR_TIMEOUT));
    Written written =
        new ReportCollector(plugin.client(), questions, options)
            .collect(new RootCommand.Version().getVersion()[0], now, plugin::explain)
            .write(path);
    plugin.print(
        written,
        () -> {
          written.gaps().forEach(gap -> plugin.terminal.line(TextStyle.WARNING, "Missing: " + gap));
          plugin.terminal.line(
              "Wrote %s: %s, %s."
                  .formatted(
                      written.archive(),
                      DisplayFormat.count(written.files().size(), "file"),
                      Sizes.format(written.bytes())));
        });
    return ExitCodes.OK;
  }
}

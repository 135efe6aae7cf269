package dev.castellan.cli.command;

import dev.castellan.cli.convert.StrimziConverter;
import dev.castellan.cli.manifest.Lint;
import dev.castellan.cli.manifest.LintFinding;
import dev.castellan.cli.manifest.ManifestFiles;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.core.settings.Globs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "lint", description = "Check manifests without a cluster. Exits 1 on an error.")
final class LintCommand extends Subcommand {
  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE|DIR",
      required = true,
      description =
          "A file, a directory with all below it, or - for the standard input. May be repeated.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--allow-setting",
      paramLabel = "GLOB",
      description =
          "A topic setting that this Kafka version lacks but your external cluster has. May be repeated.")
  private List<String> allowed = new ArrayList<>();

  @Option(names = "--strict", description = "Exit 1 on a warning too.")
  private boolean strict;

  @Override
  int run(RootCommand plugin) {
    ManifestFiles read = ManifestFiles.read(files, plugin.terminal.in());
    Lint lint =
        Lint.of(
            read,
            Objects.requireNonNullElse(plugin.namespace, "default"),
            key -> Globs.anyMatches(allowed, key));
    if (read.manifests().stream().noneMatch(StrimziConverter::isConvertedBridge)) {
      requireSomething(lint, files);
    }
    plugin.print(
        new TreeMap<>(Map.of("checked", lint.checked(), "findings", lint.findings())),
        () -> {
          print(plugin.terminal, lint.findings());
          plugin.terminal.line(
              "Checked %s: %s, %s."
                  .formatted(
                      DisplayFormat.count(lint.checked(), "resource"),
                      DisplayFormat.count(lint.errors(), "error"),
                      DisplayFormat.count(lint.findings().size() - lint.errors(), "warning")));
        });
    return lint.errors() > 0 || strict && !lint.findings().isEmpty()
        ? ExitCodes.ERROR
        : ExitCodes.OK;
  }

  /** A gate that is pointed at the wrong directory must not pass. */
  static void requireSomething(Lint lint, List<String> files) {
    if (lint.checked() == 0 && lint.findings().isEmpty()) {
      throw new CommandException(
          "No resource of castellan.dev/v1 is in "
              + String.join(", ", files)
              + ". Check the path; for Strimzi's resources, use import --from-strimzi.");
    }
  }

  static void print(Terminal terminal, List<LintFinding> findings) {
    findings.forEach(
        finding ->
            terminal.line(finding.fails() ? TextStyle.BAD : TextStyle.WARNING, finding.text()));
  }
}

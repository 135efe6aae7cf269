package dev.castellan.cli.command;

import dev.castellan.cli.manifest.MetadataValidator;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.view.ConnectView;
import dev.castellan.core.connector.OffsetsResetRequest;
import dev.castellan.core.report.OffsetsReport;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus.OffsetsReset;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "offsets", description = "Show a KafkaConnector's offsets, or reset them.")
final class OffsetsCommand extends Subcommand {
  @Parameters(paramLabel = "CONNECTOR", description = "The KafkaConnector's name.")
  private String name = "";

  @Option(
      names = "--reset",
      description = "Remove the offsets of a stopped connector, so that it starts over.")
  private boolean reset;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean confirmed;

  @Override
  int run(RootCommand plugin) {
    KafkaConnector connector = read(plugin);
    Optional<String> refusal = OffsetsResetRequest.notStopped(connector).filter(why -> reset);
    if (refusal.isPresent()) {
      throw new CommandException(refusal.get());
    }
    OffsetsReport report = plugin.questions().offsets(plugin.namespace(), name);
    plugin.print(report, () -> ConnectView.print(plugin.terminal, report));
    if (reset) {
      confirm(plugin, connector);
      reset(plugin, connector);
      plugin.terminal.note(
          "Reset the offsets of " + name + ". Set its spec.state to running to start over.");
    }
    return ExitCodes.OK;
  }

  private void confirm(RootCommand plugin, KafkaConnector connector) {
    String warning =
        "This removes the offsets of %s for good, so it will %s."
            .formatted(
                name,
                "sink".equals(connector.status().type())
                    ? "read its topics again as a new consumer group does"
                    : "read its source as if it were new, which can repeat or skip records");
    if (!confirmed && !plugin.terminal.confirm(warning, "its name").equals(name)) {
      throw new CommandException("That is not its name. Nothing was changed.");
    }
  }

  private void reset(RootCommand plugin, KafkaConnector connector) {
    String request = OffsetsResetRequest.of(connector, plugin.clock.instant().toString());
    plugin.annotate(connector, Annotations.RESET_OFFSETS, request);
    OffsetsReset answer =
        plugin
            .waiting()
            .until(
                plugin.timeout(),
                progress -> {
                  progress.show("Resetting the offsets of " + name);
                  return Optional.ofNullable(read(plugin).status().offsetsReset())
                      .filter(one -> one.request().equals(request));
                })
            .orElseThrow(
                () ->
                    new CommandException(
                        "The reset is still due, but --timeout is up. To call it off, remove the annotation %s. See: kubectl describe kafkaconnector %s"
                            .formatted(Annotations.RESET_OFFSETS, name)));
    if (answer.error() != null) {
      throw new CommandException(answer.error());
    }
  }

  private KafkaConnector read(RootCommand plugin) {
    var connectors =
        plugin.client().resources(KafkaConnector.class).inNamespace(plugin.namespace());
    KafkaConnector found = MetadataValidator.isName(name) ? connectors.withName(name).get() : null;
    if (found == null) {
      throw new CommandException(
          "The namespace %s has no KafkaConnector %s. List them with: kubectl get kafkaconnectors -A"
              .formatted(plugin.namespace(), name));
    }
    return found;
  }
}

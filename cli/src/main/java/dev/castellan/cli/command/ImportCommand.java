package dev.castellan.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.convert.Conversion;
import dev.castellan.cli.convert.StrimziConverter;
import dev.castellan.cli.convert.TopicManifests;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.manifest.StrimziFiles;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.OutputFormat;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.core.report.ImportedTopic;
import dev.castellan.core.report.UnmanagedReport;
import dev.castellan.core.settings.Globs;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "import",
    description = "Print manifests for a cluster's unmanaged topics, or for Strimzi's resources.")
final class ImportCommand extends Subcommand {
  @Option(
      names = "--from-strimzi",
      description = "Convert the clusters, topics, users and connectors in -f. Needs no cluster.")
  private boolean fromStrimzi;

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE|DIR",
      description =
          "Strimzi's manifests: a file, a directory with all below it, or -. May be repeated.")
  private List<String> files = new ArrayList<>();

  @Option(names = "--ignore", paramLabel = "GLOB", description = "Topics to skip. May be repeated.")
  private List<String> ignore = new ArrayList<>();

  @Option(
      names = "--beside-strimzi",
      description =
          "With --from-strimzi: leave out what cannot run while Strimzi's setup does, which is Connect, mirrors, bridges, and listeners' fixed addresses.")
  private boolean besideStrimzi;

  @Override
  int run(RootCommand plugin) {
    if (fromStrimzi == files.isEmpty()) {
      throw new CommandException(
          "--from-strimzi and -f go together. Give both, or neither to import from a live cluster.");
    }
    if (besideStrimzi && !fromStrimzi) {
      throw new CommandException("--beside-strimzi is only for --from-strimzi. Add that, with -f.");
    }
    if (fromStrimzi) {
      return strimzi(plugin);
    }
    List<Conversion> conversions =
        plugin.scope().clusters().stream().map(target -> live(plugin, target)).toList();
    List<ObjectNode> manifests =
        conversions.stream().flatMap(conversion -> conversion.manifests().stream()).toList();
    print(plugin, manifests);
    conversions.forEach(conversion -> conversion.notes().forEach(plugin.terminal::note));
    plugin.terminal.note("Wrote " + DisplayFormat.count(manifests.size(), "manifest") + ".");
    return ExitCodes.OK;
  }

  private int strimzi(RootCommand plugin) {
    StrimziConverter.Result result =
        new StrimziConverter(plugin.cluster, plugin.namespace, ignore, besideStrimzi)
            .convert(StrimziFiles.read(files, plugin.terminal.in()));
    if (result.resources() == 0) {
      throw new CommandException(
          "No resource of kafka.strimzi.io is in "
              + String.join(", ", files)
              + ". Check the path.");
    }
    if (!result.manifests().isEmpty()) {
      print(plugin, result.manifests());
    }
    result.notes().forEach(note -> plugin.terminal.note(note.text()));
    plugin.terminal.note(result.summary());
    if (result.manifests().isEmpty()) {
      throw new CommandException("Nothing was converted. The notes above say why.");
    }
    return ExitCodes.OK;
  }

  private static void print(RootCommand plugin, List<ObjectNode> manifests) {
    if (plugin.output == OutputFormat.JSON) {
      OutputFormat.JSON.print(
          plugin.terminal,
          new TreeMap<>(Map.of("apiVersion", "v1", "kind", "List", "items", manifests)));
    } else {
      OutputFormat.YAML.printAll(plugin.terminal, manifests);
    }
  }

  private Conversion live(RootCommand plugin, ClusterTarget target) {
    UnmanagedReport all = plugin.questions().ask(target, Question.UNMANAGED, UnmanagedReport.class);
    List<ImportedTopic> wanted =
        all.topics().stream().filter(topic -> !Globs.anyMatches(ignore, topic.name())).toList();
    return TopicManifests.of(new UnmanagedReport(all.cluster(), wanted), target.namespace());
  }
}

package dev.castellan.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.convert.Conversion;
import dev.castellan.cli.convert.StrimziConverter;
import dev.castellan.cli.convert.TopicManifests;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.manifest.LintFinding;
import dev.castellan.cli.manifest.ManifestFiles;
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
    description =
        "Print manifests for a cluster's unmanaged topics, or for Strimzi's resources. Applying them changes nothing in Kafka.")
final class ImportCommand extends Subcommand {
  @Option(
      names = "--from-strimzi",
      description = "Convert the KafkaTopics and KafkaUsers in -f. Needs no cluster.")
  private boolean fromStrimzi;

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE|DIR",
      description =
          "Strimzi's manifests: a file, a directory with all below it, or -. May be repeated.")
  private List<String> files = new ArrayList<>();

  @Option(names = "--ignore", paramLabel = "GLOB", description = "Topics to skip. May be repeated.")
  private List<String> ignore = new ArrayList<>();

  @Override
  int run(RootCommand plugin) {
    if (fromStrimzi == files.isEmpty()) {
      throw new CommandException(
          "--from-strimzi and -f go together. Give both, or neither to import from a live cluster.");
    }
    List<Conversion> conversions =
        fromStrimzi
            ? List.of(strimzi(plugin))
            : plugin.scope().clusters().stream().map(target -> live(plugin, target)).toList();
    List<ObjectNode> manifests =
        conversions.stream().flatMap(conversion -> conversion.manifests().stream()).toList();
    if (plugin.output == OutputFormat.JSON) {
      OutputFormat.JSON.print(
          plugin.terminal,
          new TreeMap<>(Map.of("apiVersion", "v1", "kind", "List", "items", manifests)));
    } else {
      OutputFormat.YAML.printAll(plugin.terminal, manifests);
    }
    conversions.forEach(conversion -> conversion.notes().forEach(plugin.terminal::note));
    plugin.terminal.note("Wrote " + DisplayFormat.count(manifests.size(), "manifest") + ".");
    return ExitCodes.OK;
  }

  private Conversion strimzi(RootCommand plugin) {
    ManifestFiles read = ManifestFiles.read(files, plugin.terminal.in());
    if (!read.unreadable().isEmpty()) {
      LintFinding first = read.unreadable().get(0);
      throw new CommandException(first.file() + ":" + first.line() + ": " + first.message());
    }
    Conversion conversion =
        new StrimziConverter(plugin.cluster, plugin.namespace, ignore).convert(read.manifests());
    if (conversion.manifests().isEmpty() && conversion.notes().isEmpty()) {
      throw new CommandException(
          "No resource of kafka.strimzi.io is in "
              + String.join(", ", files)
              + ". Check the path.");
    }
    return conversion;
  }

  private Conversion live(RootCommand plugin, ClusterTarget target) {
    UnmanagedReport all = plugin.questions().ask(target, Question.UNMANAGED, UnmanagedReport.class);
    List<ImportedTopic> wanted =
        all.topics().stream().filter(topic -> !Globs.anyMatches(ignore, topic.name())).toList();
    return TopicManifests.of(new UnmanagedReport(all.cluster(), wanted), target.namespace());
  }
}

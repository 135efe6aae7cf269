package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.view.TopicAccessView;
import dev.castellan.core.report.TopicAccessReport;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "access",
    description = "Show who may use a topic, what allows it, and when each last did.")
final class AccessCommand extends Subcommand {
  @Parameters(paramLabel = "TOPIC", description = "The topic's name in Kafka, or its KafkaTopic's.")
  private String name = "";

  @Override
  int run(RootCommand plugin) {
    TopicTarget topic = plugin.scope().topic(name);
    TopicAccessReport report =
        plugin
            .questions()
            .ask(
                topic.target().namespace(),
                KafkaQuerySpec.about(topic.target().cluster(), Question.ACCESS, topic.topic()),
                TopicAccessReport.class);
    plugin.print(
        report, () -> TopicAccessView.print(plugin.terminal, report, plugin.clock.instant()));
    return ExitCodes.OK;
  }
}

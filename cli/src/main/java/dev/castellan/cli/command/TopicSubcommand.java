package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import picocli.CommandLine.Parameters;

/** A command about one topic. */
abstract class TopicSubcommand extends Subcommand {
  @Parameters(paramLabel = "TOPIC", description = "The topic's name in Kafka, or its KafkaTopic's.")
  private String topic = "";

  @Override
  final int run(RootCommand plugin) {
    return run(plugin, plugin.scope().topic(topic));
  }

  abstract int run(RootCommand plugin, TopicTarget topic);
}

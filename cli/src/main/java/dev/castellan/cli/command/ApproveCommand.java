package dev.castellan.cli.command;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "approve",
    description =
        "Show the change that waits on a KafkaTopic or KafkaCluster, and let it go ahead.")
final class ApproveCommand extends Subcommand {
  private static final List<String> CLUSTER_PREFIXES = List.of("kafkacluster/", "ckc/");
  private static final List<String> TOPIC_PREFIXES = List.of("kafkatopic/", "ckt/");

  @Parameters(
      paramLabel = "NAME",
      description =
          "A KafkaTopic, its topic, or a KafkaCluster. Start with kafkatopic/ or kafkacluster/ if both have the name.")
  private String name = "";

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean confirmed;

  private record Pending(HasMetadata resource, PendingChange change) {
    String title() {
      return resource.getKind() + " " + Cache.metaNamespaceKeyFunc(resource);
    }
  }

  /** The output for programs. */
  record Approved(String kind, String namespace, String name, String id, List<String> effects) {}

  @Override
  int run(RootCommand plugin) {
    Pending waiting = find(plugin);
    HasMetadata resource = waiting.resource();
    PendingChange change = waiting.change();
    Consumer<String> show = plugin.output == null ? plugin.terminal::line : plugin.terminal::note;
    show.accept("This change of " + waiting.title() + " waits for approval:");
    change.effects().forEach(effect -> show.accept("    " + effect));
    if (!confirmed
        && !plugin.terminal.confirm("This cannot be undone.", "yes").matches("(?i)y(es)?")) {
      throw new CommandException("Nothing was changed.");
    }
    plugin.annotate(resource, Annotations.APPROVE_CHANGE, change.id());
    plugin.print(
        new Approved(
            resource.getKind(),
            resource.getMetadata().getNamespace(),
            resource.getMetadata().getName(),
            change.id(),
            change.effects()),
        () -> plugin.terminal.line(TextStyle.GOOD, "Approved change " + change.id() + "."));
    return ExitCodes.OK;
  }

  private Pending find(RootCommand plugin) {
    boolean onlyClusters = CLUSTER_PREFIXES.stream().anyMatch(name::startsWith);
    boolean onlyTopics = TOPIC_PREFIXES.stream().anyMatch(name::startsWith);
    String bare = onlyClusters || onlyTopics ? name.substring(name.indexOf('/') + 1) : name;
    List<Pending> found = new ArrayList<>();
    if (!onlyClusters) {
      for (KafkaTopic topic : plugin.scope().resourcesNamed(bare)) {
        add(found, topic, topic.status().pendingChange(), topic.status().observedGeneration());
      }
    }
    if (!onlyTopics) {
      for (KafkaCluster one : clusters(plugin, found.isEmpty())) {
        if (one.getMetadata().getName().equals(bare)) {
          add(found, one, one.status().pendingChange(), one.status().observedGeneration());
        }
      }
    }
    if (found.size() > 1) {
      throw new CommandException(
          "Changes wait on %s. Choose one with -n, and with kafkatopic/%s or kafkacluster/%s."
              .formatted(
                  found.stream().map(Pending::title).collect(Collectors.joining(" and ")),
                  bare,
                  bare));
    }
    if (found.isEmpty()) {
      throw new CommandException(
          "No change waits for approval on a KafkaTopic or KafkaCluster named %s. See those that do with: kubectl get ckc,ckt -A"
              .formatted(bare));
    }
    return found.get(0);
  }

  /** A tenant may approve the changes of its topics with no right to read clusters. */
  private static List<KafkaCluster> clusters(RootCommand plugin, boolean required) {
    try {
      return plugin.scope().list(KafkaCluster.class);
    } catch (KubernetesClientException failure) {
      if (required || failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw failure;
      }
      return List.of();
    }
  }

  private static void add(
      List<Pending> found,
      HasMetadata resource,
      @Nullable PendingChange change,
      @Nullable Long observedGeneration) {
    if (change != null
        && Objects.equals(observedGeneration, resource.getMetadata().getGeneration())) {
      found.add(new Pending(resource, change));
    }
  }
}

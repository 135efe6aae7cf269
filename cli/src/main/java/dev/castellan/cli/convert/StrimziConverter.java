package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts Strimzi's resources to ones that pass lint, and notes every difference. */
public final class StrimziConverter {
  private static final Set<String> VERSIONS = Set.of("v1alpha1", "v1beta1", "v1beta2", "v1");

  /** Each after the kinds that it depends on. */
  private static final List<String> KINDS =
      List.of(
          "Kafka",
          "KafkaNodePool",
          "KafkaUser",
          "KafkaConnect",
          "KafkaMirrorMaker2",
          "KafkaConnector",
          "KafkaBridge",
          "KafkaTopic");

  /**
   * What came of the files.
   *
   * @param resources how many of Strimzi's they hold
   */
  public record Result(
      List<ObjectNode> manifests, List<ConversionNote> notes, int resources, int converted) {
    public String summary() {
      return "Converted %d of %s into %s: %d changed, %d left out, of which clients may notice %d."
          .formatted(
              converted,
              DisplayFormat.count(resources, "resource"),
              DisplayFormat.count(manifests.size(), "manifest"),
              count(ConversionNote.Kind.CHANGED),
              count(ConversionNote.Kind.LEFT_OUT) + count(ConversionNote.Kind.AFFECTS_CLIENTS),
              count(ConversionNote.Kind.AFFECTS_CLIENTS));
    }

    private long count(ConversionNote.Kind kind) {
      return notes.stream().filter(note -> note.kind() == kind).count();
    }
  }

  private final @Nullable ClusterRef cluster;
  private final @Nullable String namespace;
  private final List<String> ignore;
  private final boolean besideStrimzi;

  /**
   * A converter for one set of files.
   *
   * @param cluster null keeps the name in each resource's strimzi.io/cluster label
   * @param namespace null keeps each resource's own
   * @param ignore globs of the topics to skip
   * @param besideStrimzi whether to leave out what cannot run while Strimzi's setup does
   */
  public StrimziConverter(
      @Nullable ClusterRef cluster,
      @Nullable String namespace,
      List<String> ignore,
      boolean besideStrimzi) {
    this.besideStrimzi = besideStrimzi;
    this.cluster = cluster;
    this.namespace = namespace;
    this.ignore = ignore;
  }

  /**
   * @throws CommandException if two resources define one name
   */
  public Result convert(List<Manifest> manifests) {
    List<Manifest> given = manifests.stream().filter(one -> one.is(KafkaCluster.class)).toList();
    List<StrimziResource> sources =
        manifests.stream()
            .filter(one -> !one.is(KafkaCluster.class))
            .map(StrimziResource::new)
            .toList();
    StrimziSetup setup = new StrimziSetup(sources, cluster, namespace);
    List<String> ignored = new ArrayList<>(ignore);
    given.forEach(one -> one.at("/spec/topics/ignore").forEach(glob -> ignored.add(glob.asText())));
    sources.forEach(StrimziConverter::skipUnknown);
    DuplicateNameCheck.refuseAmong(sources);
    for (String kind : KINDS) {
      for (StrimziResource source : setup.all(kind)) {
        if (!source.skipped()) {
          convert(source, setup, given, ignored);
        }
      }
    }
    DuplicateNameCheck.refuseAmongTargets(sources);
    OutputCheck.skipRefused(sources);
    for (StrimziResource pool : setup.all("KafkaNodePool")) {
      if (setup.kafkaOf(pool).filter(kafka -> !kafka.skipped()).isEmpty()) {
        pool.skip(
            ConversionNote.Kind.LEFT_OUT,
            "Skipped: the Kafka that its label strimzi.io/cluster names is not converted.");
      }
    }
    if (besideStrimzi) {
      sources.forEach(StrimziConverter::deferWhatCollides);
    } else {
      setup.all("Kafka").forEach(ReusedListenerAddresses::note);
    }
    List<StrimziResource> converted = sources.stream().filter(source -> !source.skipped()).toList();
    for (StrimziResource source : converted) {
      StrimziMetadata.copy(source);
      RemainingFields.note(source.spec());
    }
    return new Result(
        converted.stream().flatMap(source -> source.targets.stream()).toList(),
        sources.stream()
            .flatMap(
                source ->
                    source.notes.stream()
                        .sorted(Comparator.comparingInt(note -> note.finding().line())))
            .toList(),
        sources.size(),
        converted.size());
  }

  /** The one thing that the import can write with no resource of Castellan's beside it. */
  public static boolean isConvertedBridge(Manifest manifest) {
    return manifest.kind().equals("Deployment")
        && manifest
            .at("/spec/selector/matchLabels")
            .path(StrimziBridgeConverter.NAME_LABEL)
            .asText()
            .equals(StrimziBridgeConverter.APPLICATION);
  }

  private static void deferWhatCollides(StrimziResource source) {
    if (source.is("Kafka")) {
      ReusedListenerAddresses.remove(source);
    } else if (!Set.of("KafkaNodePool", "KafkaTopic", "KafkaUser")
        .contains(source.manifest.kind())) {
      source.skip(
          ConversionNote.Kind.LEFT_OUT,
          "Skipped for --beside-strimzi: it must not start before the records are copied and Strimzi's has stopped.");
    }
  }

  private static void skipUnknown(StrimziResource source) {
    String version = source.manifest.apiVersion().replaceFirst(".*/", "");
    if (!VERSIONS.contains(version)) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: only v1alpha1, v1beta1, v1beta2 and v1 are converted.");
    } else if (source.is("KafkaRebalance")) {
      source.skip(ConversionNote.Kind.LEFT_OUT, "Skipped: use kubectl castellan rebalance.");
    } else if (source.is("KafkaAccess")) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: give its applications their KafkaUser's Secret, which has the address and the CA too.");
    } else if (!KINDS.contains(source.manifest.kind())) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: its kind is none of " + String.join(", ", KINDS) + ".");
    }
  }

  private void convert(
      StrimziResource source, StrimziSetup setup, List<Manifest> given, List<String> ignored) {
    switch (source.manifest.kind()) {
      case "Kafka" -> {
        if (cluster != null || given.stream().anyMatch(one -> one.name().equals(source.name()))) {
          source.skip(
              ConversionNote.Kind.LEFT_OUT,
              "Skipped: %s takes its place."
                  .formatted(cluster != null ? "--cluster" : "the KafkaCluster in the files"));
        } else {
          StrimziKafkaConverter.convert(source, setup);
        }
      }
      case "KafkaUser" -> StrimziUserConverter.convert(source, setup);
      case "KafkaConnect" -> StrimziConnectConverter.convert(source, setup);
      case "KafkaMirrorMaker2" -> StrimziMirrorConverter.convert(source, setup);
      case "KafkaConnector" -> StrimziConnectorConverter.convert(source, setup);
      case "KafkaBridge" -> StrimziBridgeConverter.convert(source, setup);
      case "KafkaTopic" -> StrimziTopicConverter.convert(source, setup, ignored);
      default -> {
        // A KafkaNodePool becomes part of its Kafka's KafkaCluster.
      }
    }
  }
}

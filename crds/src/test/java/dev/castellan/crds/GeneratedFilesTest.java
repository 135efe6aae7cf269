package dev.castellan.crds;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the committed CRDs and the reference page to the types. With -Dupdate it rewrites them. */
class GeneratedFilesTest {
  private static final String UPDATE = "./mvnw test -pl crds -Dupdate";
  private static final List<Class<? extends HasMetadata>> TYPES =
      List.of(
          KafkaCluster.class,
          KafkaTopic.class,
          KafkaUser.class,
          KafkaConnect.class,
          KafkaConnector.class,
          KafkaRestore.class,
          KafkaQuery.class);

  @Test
  void theCrdsAndTheReferenceAreCurrent(@TempDir Path scratch) throws IOException {
    ObjectMapper yaml =
        YAMLMapper.builder()
            .enable(
                YAMLGenerator.Feature.MINIMIZE_QUOTES,
                YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS)
            .disable(
                YAMLGenerator.Feature.SPLIT_LINES, YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
            .build();
    Reference reference = new Reference();
    for (Class<? extends HasMetadata> type : TYPES) {
      ObjectNode definition = Definitions.of(type, scratch);
      String text =
          "# Generated from the Java type by: "
              + UPDATE
              + "\n"
              + yaml.writeValueAsString(definition);
      String file = HasMetadata.getPlural(type) + ".yaml";
      check(Path.of(file), text);
      // A chart can read only its own folder.
      check(Path.of("../helm/castellan/files/crds", file), text);
      reference.add(definition);
    }
    check(Path.of("../docs/reference.md"), reference.toString());
  }

  private static void check(Path file, String expected) throws IOException {
    if (System.getProperty("update") != null) {
      Files.createDirectories(file.toAbsolutePath().getParent());
      Files.writeString(file, expected);
    }
    assertThat(file)
        .as("%s is stale; run: %s", file, UPDATE)
        .content(StandardCharsets.UTF_8)
        .isEqualTo(expected);
  }
}

package dev.castellan.core.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DesiredBackupTest {
  @ParameterizedTest
  @ValueSource(strings = {"s3://abc", "s3://my.bucket-1/", "s3://bucket/Team_1/env=prod/.kafka/"})
  void aDestinationIsAllThatIsNeeded(String destination) {
    DesiredBackup backup = of("main", "backup: {destination: '" + destination + "'}");

    assertThat(backup.retention()).isEqualTo(Duration.ofDays(30));
    assertThat(backup.maxLag()).isEqualTo(Duration.ofMinutes(1));
    assertThat(backup.workers()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      destination: bucket                                         | destination is not s3://
      destination: 's3://key:hunter2@bucket'                      | destination is not s3://
      destination: 's3://bucket/a/../b'                           | destination is not s3://
      destination: 's3://bucket//a'                               | destination is not s3://
      destination: 's3://abc', endpoint: 'minio:9000'             | endpoint is not a server's URL
      destination: 's3://abc', endpoint: 'https://a:hunter2@s3'   | endpoint is not a server's URL
      destination: 's3://abc', endpoint: 'http://s3', caSecret: c | caSecret is set
      destination: 's3://abc', region: 'a.example/'               | region is "a.example/"
      destination: 's3://abc', retention: 1M                      | retention:
      destination: 's3://abc', retention: '0'                     | retention is 0s
      destination: 's3://abc', maxLag: '60'                       | maxLag:
      destination: 's3://abc', exclude: ['^tmp.*$']               | exclude has "^tmp.*$"
      """)
  void aMistakeIsNamedAndNoPasswordIsQuoted(String fields, String message) {
    assertThatThrownBy(() -> of("main", "backup: {" + fields + "}"))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageStartingWith("spec.backup." + message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theWorkersNeedANameOfTheirOwn() {
    String backup = "backup: {destination: 's3://abc'}";

    assertThatThrownBy(() -> of("a".repeat(46), backup))
        .hasMessageContaining("at most 45 characters");
    assertThatThrownBy(() -> of("main", "pools: [{name: backup}], " + backup))
        .hasMessageContaining("the pool named backup");
  }

  private static DesiredBackup of(String name, String spec) {
    return DesiredBackup.of(
            Serialization.unmarshal(
                "metadata: {name: %s}\nspec: {%s}".formatted(name, spec), KafkaCluster.class))
        .orElseThrow();
  }
}

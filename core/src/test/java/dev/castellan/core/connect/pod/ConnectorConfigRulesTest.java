package dev.castellan.core.connect.pod;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorConfigRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          producer.override.bootstrap.servers | elsewhere:9092
          consumer.override.sasl.mechanism | PLAIN
          admin.override.ssl.truststore.certificates | text
          consumer.override.allow.auto.create.topics | true
          value.converter.config.providers | dir
          source.cluster.config.providers.a.class | text
          source.cluster.sasl.jaas.config | com.sun.security.auth.module.JndiLoginModule required;
          sasl.jaas.config | /* org.apache.kafka.common.security.plain.PlainLoginModule required */ a.B required;
          source.cluster.sasl.oauthbearer.token.endpoint.url | FILE:///etc/passwd
          connection.url | jdbc:x://db?a=file%3A%2Fetc
          connection.url | jdbc:mysql://db?allowLoadLocalInfile=true
          database.allowLoadLocalInfileInPath | /data
          """)
  void refusesWithoutQuotingTheValue(String key, String value) {
    assertThat(ConnectorConfigRules.problem(key, value)).get().asString().doesNotContain(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          consumer.override.group.id | connect-a
          producer.override.compression.type | zstd
          source.cluster.bootstrap.servers | old:9092
          source.cluster.sasl.jaas.config | org.apache.kafka.common.security.scram.ScramLoginModule required username="a" password="b";
          source.cluster.sasl.jaas.config | ''
          connection.url | jdbc:mysql://db?allowLoadLocalInfile=false
          renames | file:name,profile:/a
          password | 100%+
          """)
  void allows(String key, String value) {
    assertThat(ConnectorConfigRules.problem(key, value)).isEmpty();
  }
}

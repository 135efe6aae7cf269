package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "config.providers",
        "metric.reporters",
        "security.providers",
        "ssl.engine.factory.class",
        "ssl.keystore.location",
        "ssl.truststore.location",
        "ssl.provider",
        "sasl.login.class",
        "sasl.client.callback.handler.class",
        "sasl.login.callback.handler.class",
        "sasl.oauthbearer.jwt.retriever.class",
        "sasl.oauthbearer.assertion.file",
        "sasl.kerberos.kinit.cmd",
        "bootstrap.controllers"
      })
  void aSettingThatNamesAClassAFileOrACommandIsRefusedByName(String key) {
    assertThatThrownBy(() -> ExternalSettings.of(Map.of(key, "value")))
        .hasMessageStartingWith(key + " is not");
    assertThatThrownBy(() -> ExternalSettings.of(Map.of("client.properties", key + "=value")))
        .hasMessageStartingWith(key + " is not");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "com.example.OtherLoginModule required username=\"u\" password=\"hidden\";",
        ClientConfigText.SCRAM_MODULE
            + " required username=\"u\" password=\"hidden\" tokenauth=\"true\";",
        ClientConfigText.PLAIN_MODULE
            + " required username=\"u\" password=\"hidden\"; com.example.Second required;",
        ClientConfigText.PLAIN_MODULE + " required username=\"u\" hidden",
        ""
      })
  void onlyAUsernameAndAPasswordPassAsJaas(String jaas) {
    assertThatThrownBy(() -> ExternalSettings.of(Map.of("sasl.jaas.config", jaas)))
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining("sasl.jaas.config")
        .hasMessageNotContaining("hidden")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "sasl.mechanism, GSSAPI",
    "security.protocol, TLS",
    "ssl.truststore.type, JKS",
    "tls.key, alone"
  })
  void whatIsUnsupportedIsNamed(String key, String value) {
    assertThatThrownBy(
            () -> ExternalSettings.of(Map.of(key, value, "username", "u", "password", "p")))
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining(key);
  }

  @Test
  void aStrayLineIsNotQuoted() {
    assertThatThrownBy(
            () -> ExternalSettings.of(Map.of("client.properties", "password=first\nhidden.half")))
        .hasMessageStartingWith("A line of client.properties")
        .hasMessageNotContaining("hidden");
  }

  @Test
  void aPasswordImpliesTls() {
    assertThat(ExternalSettings.of(Map.of("username", "u", "password", "p")))
        .containsEntry("security.protocol", "SASL_SSL");
  }

  @Test
  void anyPasswordSurvivesAPropertiesFileAndKafkasJaasParser() {
    Random random = new Random(6);
    String alphabet = "\"'\\=:;#! \t\n/*${}nu0é€";
    for (int round = 0; round < 500; round++) {
      String password =
          random
              .ints(1 + random.nextInt(12), 0, alphabet.length())
              .mapToObj(index -> alphabet.substring(index, index + 1))
              .collect(Collectors.joining());
      String jaas = ClientConfigText.jaas(ClientConfigText.SCRAM_MODULE, "user", password);
      assertThat(
              ExternalSettings.of(
                  Map.of(
                      "client.properties",
                      ClientConfigText.properties(Map.of("sasl.jaas.config", jaas)))))
          .as(password)
          .containsEntry("sasl.jaas.config", jaas);
    }
  }
}

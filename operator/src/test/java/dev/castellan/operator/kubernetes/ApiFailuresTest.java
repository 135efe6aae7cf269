package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.junit.jupiter.api.Test;

class ApiFailuresTest {
  @Test
  void aWebhooksAnswerIsQuotedWithoutTheKeysInIt() {
    String answer =
        "denied: -----BEGIN PRIVATE KEY-----\nc2hvcnQ=\n-----END PRIVATE KEY----- and "
            + "QUJD".repeat(12)
            + "== are unlabelled";
    var denial =
        new KubernetesClientException(
            new StatusBuilder().withCode(400).withMessage(answer).build());

    assertThat(ApiFailures.condition("write", denial).message())
        .contains("denied: [hidden] and [hidden] are unlabelled.");
  }
}

package dev.castellan.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LogLevelWatcherTest {
  @Test
  void theLevelFollowsTheConfigMap() {
    var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.castellan");
    var original = logger.getLevel();
    try (MockApi api = new MockApi();
        var informer =
            LogLevelWatcher.follow(api.client(), new InformerFactory(), "castellan", "logging")) {
      assertThat(informer.isRunning()).isTrue();
      api.client()
          .resource(
              new ConfigMapBuilder()
                  .withNewMetadata()
                  .withNamespace("castellan")
                  .withName("logging")
                  .endMetadata()
                  .addToData("level", "debug")
                  .build())
          .create();
      await().atMost(Duration.ofSeconds(60)).until(logger::isDebugEnabled);
    } finally {
      logger.setLevel(original);
    }
  }
}

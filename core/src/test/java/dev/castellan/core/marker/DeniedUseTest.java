package dev.castellan.core.marker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One broker knows that a client read a topic, and another denies a request. */
class DeniedUseTest {
  private static final Instant READ = Instant.ofEpochSecond(100);
  private static final Instant DENIED = Instant.ofEpochSecond(900);

  @ParameterizedTest
  @CsvSource({
    // the request's topic, client id, principal and address; whether it counts
    "orders, app,   User:ann, 10.0.0.1, true",
    "orders, a&b=c, User:ann, 10.0.0.2, true",
    "orders, app,   User:bob, 10.0.0.1, false",
    "other,  app,   User:ann, 10.0.0.1, false",
    "'',     app,   User:ann, 10.0.0.1, true",
    "'',     tool,  User:ann, 10.0.0.1, false"
  })
  void aDeniedRequestIsUseOnlyIfItsClientIsKnown(
      String topic, String clientId, String principal, String address, boolean counts) {
    UseReport leader = report(new ClientUse("orders", "app", "User:ann", "10.0.0.1", READ, null));
    DeniedRequest denied = new DeniedRequest(topic, clientId, principal, address, DENIED);
    UseReport other =
        new UseReport(DENIED, READ, null, READ, null, true, List.of(), List.of(denied));

    ClusterUse use = new ClusterUse(Map.of(0, leader, 1, UseReport.parse(other.format())));

    assertThat(use.clients("orders").get(0).lastRead()).isEqualTo(counts ? DENIED : READ);
    assertThat(use.clients("orders")).extracting(ClientUse::lastWrite).containsOnlyNulls();
    assertThat(use.clients("other")).isEmpty();
  }

  @Test
  void aGuardOfTheFirstReleaseReportsNone() {
    String text = "at=900000&since=100000&startedAt=100000&running=true&lines=0";

    assertThat(UseReport.parse(text)).isEqualTo(report());
  }

  private static UseReport report(ClientUse... clients) {
    return new UseReport(DENIED, READ, null, READ, null, true, List.of(clients), List.of());
  }
}

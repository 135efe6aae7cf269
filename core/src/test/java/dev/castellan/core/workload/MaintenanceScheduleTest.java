package dev.castellan.core.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceScheduleTest {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  /** 2030-03-30 is a Saturday. Berlin's clocks go forward on the 31st, and back on October 27. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          days: ['Sat'], start: '22:00', duration: '4h'                | 2030-03-30T21:59:59Z | false | 2030-03-30T22:00:00Z
          days: ['Sat'], start: '22:00', duration: '4h'                | 2030-03-30T22:00:00Z | true  | 2030-04-06T22:00:00Z
          days: ['saturday'], start: '22:00', duration: '4h'           | 2030-03-31T01:59:59Z | true  | 2030-04-06T22:00:00Z
          days: ['Sat'], start: '22:00', duration: '4h'                | 2030-03-31T02:00:00Z | false | 2030-04-06T22:00:00Z
          days: ['Mon'], start: '0:00', duration: '6d'                 | 2030-03-30T23:00:00Z | true  | 2030-04-01T00:00:00Z
          days: ['Sun'], start: '1:00', duration: '1h', timeZone: 'Asia/Tokyo' | 2030-03-30T16:30:00Z | true | 2030-04-06T16:00:00Z
          start: '12:00', duration: '1h', timeZone: 'Europe/Berlin'    | 2030-03-30T11:30:00Z | true  | 2030-03-31T10:00:00Z
          start: '02:30', duration: '15m', timeZone: 'Europe/Berlin'   | 2030-03-31T00:00:00Z | false | 2030-03-31T01:30:00Z
          start: '02:30', duration: '15m', timeZone: 'Europe/Berlin'   | 2030-10-27T00:35:00Z | true  | 2030-10-28T01:30:00Z
          start: '02:30', duration: '15m', timeZone: 'Europe/Berlin'   | 2030-10-27T01:35:00Z | false | 2030-10-28T01:30:00Z
          """)
  void opensByTheZonesClock(String window, Instant now, boolean open, Instant next)
      throws Exception {
    MaintenanceSchedule schedule = MaintenanceSchedule.of(spec(window));

    assertThat(schedule.isOpen(now)).isEqualTo(open);
    assertThat(schedule.nextOpening(now)).contains(next);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          days: [], start: '1:00', duration: '1h'           | days     | never open
          days: ['Mon-Fri'], start: '1:00', duration: '1h'  | days     | List each day
          days: [null], start: '1:00', duration: '1h'       | days     | List each day
          start: '24:00', duration: '1h'                    | start    | no time of day
          start: 1320, duration: '1h'                       | start    | quoted
          duration: '1h'                                    | start    | no time of day
          start: '1:00', duration: '4'                      | duration | could mean
          start: '1:00', duration: '1m'                     | duration | between 5m and 7d
          start: '1:00', duration: '8d'                     | duration | between 5m and 7d
          start: '1:00', duration: '1h', timeZone: 'Berlin' | timeZone | no time zone
          """)
  void aBadWindowNamesItsFieldAndStaysClosed(String window, String field, String cause)
      throws Exception {
    assertThat(MaintenanceSchedule.problem(spec(window)).orElseThrow())
        .startsWith("spec.maintenanceWindow." + field + ": ")
        .contains(cause);
    assertThat(MaintenanceSchedule.of(spec(window)).isOpen(Instant.parse("2030-03-30T01:00:30Z")))
        .isFalse();
  }

  @Test
  void aRenewalWaitsOnlyForAWindowThatComesInTime() throws Exception {
    Instant monday = Instant.parse("2030-03-25T00:00:00Z");
    KafkaClusterSpec saturdays = spec("days: ['Sat'], start: '00:00', duration: '1h'");
    Instant inAMonth = monday.plus(Duration.ofDays(30));

    DeferredRestarts closed = new DeferredRestarts(saturdays, monday);
    assertThat(closed.renews(monday.plusSeconds(1), inAMonth)).as("not due").isFalse();
    assertThat(closed.renews(monday, monday.plus(Duration.ofDays(9)))).as("too late").isTrue();
    assertThat(closed.renewalWaits()).isFalse();
    assertThat(closed.renews(monday, inAMonth)).isFalse();
    assertThat(closed.renewalWaits()).isTrue();
    assertThat(
            new DeferredRestarts(saturdays, monday.plus(Duration.ofDays(5)))
                .renews(monday, inAMonth))
        .isTrue();
    assertThat(
            new DeferredRestarts(spec("start: 'x'"), monday.plus(Duration.ofDays(15)))
                .renews(monday, inAMonth))
        .as("under a bad window")
        .isTrue();
    assertThat(DeferredRestarts.none(monday).renews(monday, inAMonth)).isTrue();
  }

  private static KafkaClusterSpec spec(String window) throws Exception {
    return JSON.readValue("{maintenanceWindow: {" + window + "}}", KafkaClusterSpec.class);
  }
}

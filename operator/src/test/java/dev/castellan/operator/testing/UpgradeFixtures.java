package dev.castellan.operator.testing;

import dev.castellan.operator.kubernetes.OperatorSettings;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** A newer operator, and maintenance windows around the present. */
public final class UpgradeFixtures {
  private UpgradeFixtures() {}

  public static OperatorSettings operator(String version) {
    OperatorSettings old = TestOperator.SETTINGS;
    return new OperatorSettings(
        version,
        old.namespace(),
        old.watched(),
        old.imageRegistry(),
        old.pullSecrets(),
        old.dnsCacheSeconds(),
        old.oauthTokenUrls(),
        old.metricsRestricted());
  }

  /** A field of a spec: a daily window of two hours that opens so many hours from now. */
  public static String window(Instant now, int opensInHours) {
    return "maintenanceWindow: {start: '%s', duration: 2h}"
        .formatted(
            DateTimeFormatter.ofPattern("HH:mm")
                .format(now.plus(Duration.ofHours(opensInHours)).atZone(ZoneOffset.UTC)));
  }
}

package dev.castellan.core.backup;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.BackupAccess;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** Checks the fields that spec.backup and a KafkaRestore's spec.source share. */
public final class BackupAccessValidation {
  private static final Pattern DESTINATION =
      Pattern.compile("s3://[a-z0-9][-a-z0-9.]{1,61}[a-z0-9](/(?!\\.\\.?(?:/|$))[-\\w.=]+)*/?");

  private BackupAccessValidation() {}

  /**
   * @param field where the spec holds them
   * @throws SpecRefusedException for the first that is wrong
   */
  public static void check(BackupAccess access, String field) {
    // A URL can hold a password, so neither is quoted.
    if (!DESTINATION.matcher(access.destination()).matches()) {
      throw new SpecRefusedException(
          field
              + ".destination is not s3://BUCKET or s3://BUCKET/PREFIX. A bucket's name has 3 to 63 lower-case letters, digits, '.' and '-'; a prefix may also hold capitals, '_', '=' and single '/'. A server's URL goes in endpoint.");
    }
    String endpoint = access.endpoint();
    if (endpoint != null && !isServerUrl(endpoint)) {
      throw new SpecRefusedException(
          field
              + ".endpoint is not a server's URL. Write it like https://s3.example:9000, without credentials or a query, or omit it for Amazon S3.");
    }
    if (access.caSecret() != null && endpoint != null && !endpoint.startsWith("https:")) {
      throw new SpecRefusedException(
          field
              + ".caSecret is set, but the endpoint has no TLS. Start it with https://, or remove caSecret.");
    }
    String region = access.region();
    if (region != null && !region.matches("[-A-Za-z0-9]+")) {
      throw new SpecRefusedException(
          "%s.region is %s, which is no region's name. Write it like eu-west-1."
              .formatted(field, PrintableText.quote(region)));
    }
  }

  private static boolean isServerUrl(String text) {
    try {
      URI url = new URI(text);
      return ("https".equals(url.getScheme()) || "http".equals(url.getScheme()))
          && url.getHost() != null
          && url.getPort() <= 65_535
          && url.getUserInfo() == null
          && url.getQuery() == null
          && url.getFragment() == null;
    } catch (URISyntaxException malformed) {
      return false;
    }
  }
}

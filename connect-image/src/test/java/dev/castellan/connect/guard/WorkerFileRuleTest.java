package dev.castellan.connect.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerFileRuleTest {
  private final WorkerFileRule rule = new WorkerFileRule(Path.of("/"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          file               | /etc/passwd
          file               | etc/passwd
          anything           | /mnt/../etc//passwd
          files              | /tmp/a,/etc/passwd
          pattern            | /etc/pass*
          file               | /proc/self/environ
          file               | /var/lib/connect/plugins/new/own.jar
          input.path         | /
          input.dir          | etc
          connection.url     | jdbc:postgresql://db/shop?sslkey=%2Fetc%2Fpasswd
          connection.url     | jdbc:sqlite://etc/castellan-connect/secrets/a
          database.sslkey    | /var/lib/connect/private/keystore.p12
          """)
  void refuses(String key, String value) {
    assertThat(rule.refuses(key, value)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          database.sslrootcert | /mnt/db/ca.crt
          file                 | /tmp
          sftp.input.path      | /home/someone-elsewhere/incoming
          directory.delim      | /
          topics.dir           | dev
          database.dbname      | etc
          connection.url       | jdbc:postgresql://dev:5432/bin?ssl=true
          query                | select a / b from t
          regex                | (.*)/(.*)
          path.format          | year=YYYY/month=MM
          password             | /x9%zz+Q==
          """)
  void allows(String key, String value) {
    assertThat(rule.refuses(key, value)).isFalse();
  }
}

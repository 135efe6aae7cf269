package dev.castellan.operator.kubernetes;

import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** The TLS cipher suites that the operator offers. */
public final class TlsCipherSuites {
  private TlsCipherSuites() {}

  /**
   * The JVM's own, with ChaCha20 first. The operator runs without the optimising compiler, so it
   * has no AES instructions, and AES would take three times as long.
   */
  public static List<String> cheapestFirst() {
    try {
      return Stream.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites())
          .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
          .toList();
    } catch (NoSuchAlgorithmException noTls) {
      throw new IllegalStateException(noTls);
    }
  }
}

package dev.castellan.operator.kafka.user;

import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.text.DistinguishedNames;
import dev.castellan.operator.pki.Pem;
import java.security.cert.X509Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * How the operator connects to an external cluster, without its credentials.
 *
 * @param names those that Kafka may know it by; which one depends on that cluster's settings
 * @param ca the certificates that it trusts; null for the public CAs
 * @param scram whether it logs in as KafkaUsers do
 */
public record OperatorLogin(Set<String> names, boolean tls, @Nullable String ca, boolean scram) {

  /**
   * @param settings its client's
   */
  public static OperatorLogin of(Map<String, ?> settings) {
    String protocol = text(settings, CommonClientConfigs.SECURITY_PROTOCOL_CONFIG);
    boolean sasl = protocol.startsWith("SASL_");
    Set<String> names = sasl ? saslNames(settings) : certificateNames(settings, protocol);
    String ca = Pem.of(certificates(settings, SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG));
    return new OperatorLogin(
        names,
        protocol.endsWith("SSL"),
        ca.isEmpty() ? null : ca,
        sasl && text(settings, SaslConfigs.SASL_MECHANISM).equals(ClientConfigText.SCRAM_SHA_512));
  }

  private static Set<String> saslNames(Map<String, ?> settings) {
    Password jaas = new Password(text(settings, SaslConfigs.SASL_JAAS_CONFIG));
    Map<String, ?> options =
        JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, jaas))
            .configurationEntries()
            .get(0)
            .getOptions();
    return Set.copyOf(
        Stream.of(
                text(options, "username"),
                text(options, "clientId"),
                text(settings, SaslConfigs.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID))
            .filter(name -> !name.isEmpty())
            .toList());
  }

  private static Set<String> certificateNames(Map<String, ?> settings, String protocol) {
    List<X509Certificate> chain =
        certificates(settings, SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG);
    if (chain.isEmpty() || !protocol.equals("SSL")) {
      return Set.of(KafkaPrincipal.ANONYMOUS.getName());
    }
    String subject = chain.get(0).getSubjectX500Principal().getName();
    Set<String> names = new HashSet<>(Set.of(subject));
    DistinguishedNames.commonName(subject).ifPresent(names::add);
    return names;
  }

  private static List<X509Certificate> certificates(Map<String, ?> settings, String key) {
    return Pem.certificates(text(settings, key));
  }

  private static String text(Map<String, ?> settings, String key) {
    return Objects.toString(settings.get(key), "");
  }
}

package dev.castellan.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;

/** The files of a user's Secret, and what Java's client and kcat can do with nothing else. */
record Login(Map<String, String> files) {

  /** Waits until the KafkaUser is Ready, and reads its Secret. */
  static Login of(String namespace, String name) {
    Kubernetes.awaitReady(KafkaUser.class, namespace, name);
    return new Login(secret(namespace, name));
  }

  /** No credentials; with a CA, over TLS. */
  static Login anonymous(String bootstrap, String ca) {
    String common =
        "bootstrap.servers=" + bootstrap + "\n" + (ca == null ? "" : "security.protocol=SSL\n");
    return ca == null
        ? new Login(Map.of("client.properties", common, "kcat.conf", common))
        : new Login(
            Map.of(
                "ca.crt",
                ca,
                "kcat.conf",
                common + "ssl.ca.location=ca.crt\n",
                "client.properties",
                common
                    + "ssl.truststore.type=PEM\nssl.truststore.certificates="
                    + escape(ca)
                    + "\n"));
  }

  /** Only tls.key, tls.crt and ca.crt, from a CA that the operator has never seen. */
  static Login selfSigned(String commonName, String names) throws IOException {
    String key = Command.run("openssl", "genrsa", "-traditional", "2048");
    String certificate =
        Command.attempt(
                key,
                "openssl",
                "req",
                "-x509",
                "-key",
                "/dev/stdin",
                "-days",
                "2",
                "-subj",
                "/CN=" + commonName,
                "-addext",
                "subjectAltName=" + names)
            .require();
    return new Login(Map.of("tls.key", key, "tls.crt", certificate, "ca.crt", certificate));
  }

  static Map<String, String> secret(String namespace, String name) {
    Map<String, String> text =
        new HashMap<>(Kubernetes.get(Secret.class, namespace, name).getData());
    text.replaceAll((key, value) -> new String(Base64.getDecoder().decode(value), UTF_8));
    return text;
  }

  /** The same, with a text changed in every file. */
  Login replacing(String text, String replacement) {
    Map<String, String> changed = new HashMap<>(files);
    changed.replaceAll(
        (name, content) ->
            name.equals("client.properties")
                ? content.replace(escape(text), escape(replacement))
                : content.replace(text, replacement));
    return new Login(changed);
  }

  /** The same, with another's key and certificate. */
  Login presenting(Login other) {
    String pkcs8 = Command.attempt(other.files.get("tls.key"), "openssl", "pkey").require();
    return replacing(files.get("tls.key"), pkcs8)
        .replacing(files.get("tls.crt"), other.files.get("tls.crt"));
  }

  Map<String, Object> java() {
    Properties file = new Properties();
    try {
      file.load(new StringReader(files.get("client.properties")));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return file.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, file::get));
  }

  /** Writes a record with Java's client, which throws when it is refused. */
  void write(String topic, String value) {
    Map<String, Object> settings = new HashMap<>(java());
    // An idempotent producer that may write nowhere fails earlier, with a vaguer error.
    settings.put("enable.idempotence", false);
    try (var producer = Production.CLUSTER.producer(settings)) {
      Wait.result(producer.send(new ProducerRecord<>(topic, value, value)));
    }
  }

  /** Runs kcat in a directory that holds the files, as it would in a mounted Secret. */
  Command kcat(String input, String... arguments) {
    try {
      Path directory = Files.createTempDirectory("login");
      try {
        for (Map.Entry<String, String> file : files.entrySet()) {
          Files.writeString(directory.resolve(file.getKey()), file.getValue());
        }
        return Command.attempt(
            input,
            Stream.concat(
                    Stream.of("env", "-C", directory.toString(), "kcat", "-F", "kcat.conf"),
                    Stream.of(arguments))
                .toArray(String[]::new));
      } finally {
        Utils.delete(directory.toFile());
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Each client writes a record, and each reads both from every broker. */
  void assertWorks(String topic) {
    String fromJava = "java-" + UUID.randomUUID();
    String fromKcat = "kcat-" + UUID.randomUUID();
    write(topic, fromJava);
    kcat(fromKcat, "-P", "-t", topic, "-X", "message.timeout.ms=60000").require();
    assertThat(Production.CLUSTER.read(topic, java())).contains(fromJava, fromKcat);
    assertThat(kcat("", "-C", "-t", topic, "-e", "-q").require()).contains(fromJava, fromKcat);
  }

  /** Neither client can write, and each says why. */
  void assertRefused(String topic, Class<? extends Exception> java, String kcat) {
    Wait.until("a refusal")
        .untilAsserted(() -> assertThatThrownBy(() -> write(topic, "refused")).isInstanceOf(java));
    Command attempt = kcat("refused", "-P", "-t", topic, "-X", "message.timeout.ms=10000");
    assertThat(attempt.exitCode()).as(attempt.all()).isNotZero();
    assertThat(attempt.err()).containsIgnoringCase(kcat);
  }

  @Override
  public String toString() {
    return files.keySet().toString();
  }

  private static String escape(String text) {
    return text.replace("\n", "\\n");
  }
}

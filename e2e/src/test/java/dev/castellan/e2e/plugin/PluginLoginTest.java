package dev.castellan.e2e.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.InstallsOperator;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The built plugin logs in wherever kubectl does. It needs kubectl, but no cluster or operator. */
@InstallsOperator
@Tag("slice")
class PluginLoginTest {
  private static final String PLUGIN = "cli/target/kubectl-castellan";
  private static final String TOKEN = "token: " + LoginServer.TOKEN;
  private static final String LOGGED_IN = "error: No KafkaCluster was found in the namespace shop";

  private static LoginServer server;
  private static LoginServer otherName;

  /** Bound but not listening, so it refuses every connection. */
  private final Socket deadPort = new Socket();

  @TempDir Path directory;
  private Path temporary;

  @BeforeAll
  static void start(@TempDir Path keys) throws Exception {
    server = new LoginServer(keys.resolve("address"), "ip:127.0.0.1");
    otherName = new LoginServer(keys.resolve("name"), "dns:api.example.test");
  }

  @AfterAll
  static void stop() {
    server.close();
    otherName.close();
  }

  @BeforeEach
  void prepare() throws IOException {
    deadPort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    temporary = Files.createDirectory(directory.resolve("tmp"));
  }

  @AfterEach
  void nothingIsLeftBehind() throws IOException {
    deadPort.close();
    assertThat(proxies()).isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void anExecPluginMayWarnAndRunsOnce() throws IOException {
    configure(
        server.cluster(),
        exec("IfAvailable", "echo 'Warning: old SDK' >&2; token=" + LoginServer.TOKEN));

    assertThat(status().err()).containsOnlyOnce("Warning: old SDK").contains(LOGGED_IN);
  }

  @Test
  void anExecPluginMayPromptOnTheTerminal() throws IOException {
    configure(server.cluster(), exec("Always", "test -t 0; printf 'Code: ' >&2; read -r token"));

    Command onTerminal =
        Command.attempt(
            LoginServer.TOKEN + "\n",
            "script",
            "-qec",
            "timeout --foreground 20 " + String.join(" ", statusWords()),
            "/dev/null");

    assertThat(onTerminal.out()).contains("Code: ", "No KafkaCluster was found");
  }

  @Test
  void aFailedExecPluginIsHeardAndNotRunAgain() throws IOException {
    configure(server.cluster(), exec("IfAvailable", "echo 'Session expired' >&2; exit 7"));

    assertThat(status().err())
        .containsOnlyOnce("Session expired")
        .containsPattern("error: Cannot log in to Kubernetes at https://127.0.0.1.*exit code 7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socks5"})
  void goesThroughTheProxyUrl(String scheme) throws IOException {
    try (TunnelProxy proxy = new TunnelProxy(server.port())) {
      configure(
          server.cluster(deadPort.getLocalPort(), "")
              + ", proxy-url: '%s://127.0.0.1:%d'".formatted(scheme, proxy.port()),
          TOKEN);

      assertThat(status().err()).contains(LOGGED_IN);
    }
  }

  @Test
  void checksTheCertificateAgainstTheTlsServerName() throws IOException {
    configure(otherName.cluster() + ", tls-server-name: api.example.test", TOKEN);
    assertThat(status().err()).contains(LOGGED_IN);

    configure(otherName.cluster() + ", tls-server-name: wrong.example.test", TOKEN);
    assertThat(status().err()).containsPattern("error: Cannot reach .*not wrong.example.test");
  }

  @Test
  void keepsTheServersPathAndFollowsTheOptions() throws IOException {
    configure(server.cluster(server.port(), "/clusters/a"), TOKEN);

    assertThat(status().err()).doesNotContain("server path").contains(LOGGED_IN);
    assertThat(status("--context", "other").err()).contains("does not accept your credentials");
    assertThat(status("--context", "typo").err()).contains("no context typo");
    assertThat(status("-n", "billing").err()).contains("in the namespace billing");
    assertThat(server.paths())
        .contains("/clusters/a/apis/castellan.dev/v1/namespaces/billing/kafkaclusters");
  }

  @Test
  void namesTheServerThatCannotBeReached() throws IOException {
    configure(server.cluster(deadPort.getLocalPort(), ""), TOKEN);

    assertThat(status().err())
        .containsPattern(
            "error: Cannot reach Kubernetes at https://127.0.0.1:%d.*connection refused"
                .formatted(deadPort.getLocalPort()));
  }

  @Test
  void withoutKubectlATokenStillWorks() throws IOException {
    configure(server.cluster(), TOKEN);
    List<String> words = statusWords();
    words.addAll(1, List.of("PATH=" + directory, "JAVA_HOME=" + System.getProperty("java.home")));

    assertThat(Command.attempt("", words.toArray(String[]::new)).err()).contains(LOGGED_IN);
  }

  @Test
  void theSocketIsPrivateAndGoesWhenThePluginIsTerminated() throws Exception {
    Path waiting = directory.resolve("waiting");
    configure(
        server.cluster(),
        exec("Never", "touch " + waiting + "; exec tail --pid=$PPID -f /dev/null"));
    Process plugin = new ProcessBuilder(statusWords()).start();
    try {
      Wait.until("the login to start").until(() -> Files.exists(waiting));

      assertThat(proxies()).hasSize(1);
      assertThat(Command.run("find", temporary.toString(), "-mindepth", "1", "-printf", "%M\\n"))
          .isEqualTo("drwx------\nsrwx------\n");
    } finally {
      plugin.destroy();
      plugin.waitFor();
    }
  }

  private List<ProcessHandle> proxies() {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains("-socket=" + temporary))
        .toList();
  }

  /** A user whose exec plugin runs the script, which sets the variable token. */
  private String exec(String interactiveMode, String script) throws IOException {
    Path login =
        Files.writeString(
            directory.resolve("login"),
            """
            set -e
            %s
            echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'$token'"}}'
            """
                .formatted(script));
    return "exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [%s], interactiveMode: %s}"
        .formatted(login, interactiveMode);
  }

  private void configure(String cluster, String user) throws IOException {
    Files.writeString(
        directory.resolve("kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: home
        clusters: [{name: test, cluster: {%s}}]
        users: [{name: me, user: {%s}}, {name: stranger, user: {token: wrong}}]
        contexts:
          - {name: home, context: {cluster: test, user: me, namespace: shop}}
          - {name: other, context: {cluster: test, user: stranger}}
        """
            .formatted(cluster, user));
  }

  private Command status(String... options) {
    List<String> words = statusWords();
    words.addAll(List.of(options));
    return Command.attempt("", words.toArray(String[]::new));
  }

  private List<String> statusWords() {
    return new ArrayList<>(
        List.of(
            "env",
            "KUBECONFIG=" + directory.resolve("kubeconfig"),
            "JDK_JAVA_OPTIONS=-Djava.io.tmpdir=" + temporary,
            PLUGIN,
            "status"));
  }
}

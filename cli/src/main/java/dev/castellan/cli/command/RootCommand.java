package dev.castellan.cli.command;

import dev.castellan.cli.kube.ApiErrors;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.ConditionWaiter;
import dev.castellan.cli.kube.Kubeconfig;
import dev.castellan.cli.kube.QueryClient;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.cli.manifest.MetadataValidator;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.OutputFormat;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.core.report.DeletedReport;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.Spelling;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root command: the options that every command has, and the connection that they describe. */
@Command(
    name = "kubectl-castellan",
    description = "Inspects and operates the Kafka clusters and topics that Castellan manages.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = RootCommand.Version.class,
    usageHelpWidth = 100)
public final class RootCommand {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          StatusCommand.class,
          TopCommand.class,
          DescribeCommand.class,
          WhoCommand.class,
          GroupsCommand.class,
          AccessCommand.class,
          UnusedCommand.class,
          ReportCommand.class,
          PlanCommand.class,
          ApproveCommand.class,
          LintCommand.class,
          ImportCommand.class,
          DeletedCommand.class,
          BackupsCommand.class,
          RestoreCommand.class,
          PurgeCommand.class,
          ReleaseCommand.class,
          RebalanceCommand.class,
          RestartCommand.class,
          OffsetsCommand.class,
          CompletionCommand.class);

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig file. Default: KUBECONFIG, or ~/.kube/config.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig context.")
  private @Nullable String context;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The namespace. Default: the context's.")
  @Nullable String namespace;

  @Option(
      names = {"-A", "--all-namespaces"},
      scope = ScopeType.INHERIT,
      description = "Look for clusters and topics in every namespace.")
  private boolean allNamespaces;

  @Option(
      names = "--cluster",
      paramLabel = "[NAMESPACE/]NAME",
      scope = ScopeType.INHERIT,
      description = "The KafkaCluster. Default: the one that the namespace has, or uses.")
  @Nullable ClusterRef cluster;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "json|yaml",
      scope = ScopeType.INHERIT,
      description = "Print for a program.")
  @Nullable OutputFormat output;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      scope = ScopeType.INHERIT,
      description = "How long to wait for the operator. Default: 60s, and 1h with --wait.")
  private @Nullable Duration timeout;

  final Terminal terminal;
  final Clock clock = Clock.systemUTC();
  private @Nullable KubernetesClient client;

  private RootCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Runs one command line, and returns its exit code. */
  public static int run(Terminal terminal, String... arguments) {
    RootCommand plugin = new RootCommand(terminal);
    CommandLine line = new CommandLine(plugin);
    subcommandsFor(arguments).forEach(line::addSubcommand);
    line.registerConverter(Duration.class, RootCommand::duration)
        .registerConverter(ClusterRef.class, RootCommand::clusterRef)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setColorScheme(CommandLine.Help.defaultColorScheme(terminal.colour() ? Ansi.ON : Ansi.OFF))
        .setParameterExceptionHandler((wrong, words) -> plugin.fail(usage(wrong)))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> plugin.fail(plugin.explain(failure)));
    try {
      if (arguments.length > 0 && arguments[0].equals(CompletionCommand.KUBECTL_REQUEST)) {
        return CompletionCommand.answerKubectl(
            line, terminal, Arrays.copyOfRange(arguments, 1, arguments.length));
      }
      return line.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    } finally {
      terminal.out().flush();
      if (plugin.client != null) {
        plugin.client.close();
      }
    }
  }

  /** Reading every command's options is slow, and only help, hints and completion need them all. */
  private static List<Class<?>> subcommandsFor(String[] arguments) {
    String first = arguments.length == 0 ? "" : arguments[0];
    List<Class<?>> named =
        SUBCOMMANDS.stream()
            .filter(type -> type.getAnnotation(Command.class).name().equals(first))
            .toList();
    return named.isEmpty() || named.contains(CompletionCommand.class) ? SUBCOMMANDS : named;
  }

  /** Connects on first use, so that lint and import --from-strimzi need no kubeconfig. */
  KubernetesClient client() {
    if (client == null) {
      client = Kubeconfig.connect(kubeconfig, context);
    }
    return client;
  }

  String namespace() {
    return namespace != null
        ? namespace
        : Objects.requireNonNullElse(client().getConfiguration().getNamespace(), "default");
  }

  TargetResolver scope() {
    return new TargetResolver(client(), waiting(), namespace(), allNamespaces, cluster);
  }

  Duration timeout(Duration byDefault) {
    return Objects.requireNonNullElse(timeout, byDefault);
  }

  Duration timeout() {
    return timeout(DEFAULT_TIMEOUT);
  }

  ConditionWaiter waiting() {
    return new ConditionWaiter(terminal, clock);
  }

  /** Whether the condition comes true before the timeout. */
  boolean await(String activity, BooleanSupplier condition) {
    return waiting()
        .until(
            timeout(),
            progress -> {
              progress.show(activity);
              return condition.getAsBoolean() ? Optional.of(true) : Optional.empty();
            })
        .isPresent();
  }

  QueryClient questions() {
    return new QueryClient(client(), waiting(), timeout());
  }

  DeletedReport deleted(ClusterTarget target) {
    return questions().ask(target, Question.DELETED, DeletedReport.class);
  }

  void annotate(HasMetadata resource, String annotation, String value) {
    annotate(resource, Map.of(annotation, value));
  }

  void annotate(HasMetadata resource, Map<String, String> annotations) {
    String patch =
        client()
            .getKubernetesSerialization()
            .asJson(Map.of("metadata", Map.of("annotations", annotations)));
    client().resource(resource).patch(PatchContext.of(PatchType.JSON_MERGE), patch);
  }

  /** Prints the value in the format that -o asks for, or else runs the view. */
  void print(Object value, Runnable view) {
    if (output == null) {
      view.run();
    } else {
      output.print(terminal, value);
    }
  }

  String explain(Exception failure) {
    if (failure instanceof KubernetesClientException refused) {
      return ApiErrors.explain(
          refused, client == null ? "the configured address" : client.getMasterUrl().toString());
    }
    return failure instanceof CommandException
        ? String.valueOf(failure.getMessage())
        : "Unexpected failure: " + failure;
  }

  private int fail(String message) {
    terminal.error(message);
    return ExitCodes.ERROR;
  }

  private static String usage(CommandLine.ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    String hint =
        wrong instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()
            ? Spelling.hint(unmatched.getUnmatched().get(0), command.getSubcommands().keySet())
            : "";
    String cause =
        String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", "").replaceFirst("\\.$", "");
    String name = command.getCommandSpec().qualifiedName().replaceFirst("-", " ");
    return cause + "." + hint + " See: " + name + " --help";
  }

  private static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (InvalidValueException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static ClusterRef clusterRef(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length > 2 || !Arrays.stream(parts).allMatch(MetadataValidator::isName)) {
      throw new CommandLine.TypeConversionException(
          "\"" + text + "\" is not NAME or NAMESPACE/NAME");
    }
    return new ClusterRef(parts[parts.length - 1], parts.length == 2 ? parts[0] : null);
  }

  /** Reads the version from the jar. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "kubectl-castellan "
            + Objects.requireNonNullElse(
                RootCommand.class.getPackage().getImplementationVersion(), "(unpackaged)")
      };
    }
  }
}

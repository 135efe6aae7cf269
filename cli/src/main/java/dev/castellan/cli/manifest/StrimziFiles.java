package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.cli.terminal.CommandException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Strimzi's resources from files as teams keep them, and refuses those not yet rendered. */
public final class StrimziFiles {
  /** Any other file of a directory is passed over, whatever is wrong with it. */
  private static final Pattern RELEVANT =
      Pattern.compile(
          "(?m)(kafka|access)\\.strimzi\\.io/|castellan\\.dev/|^[- ]{0,2}\"?kind\"?: *[\"']?Kafka");

  /** Connectors have templates of their own in braces, such as {{topic}}. */
  private static final Pattern HELM_ACTION =
      Pattern.compile(
          "\\{\\{-?\\s*((include|template|tpl|if|range|with|toYaml) |[^{}]{0,200}\\.(Values|Release|Chart)\\b)");

  /** As envsubst, Flux and Terraform write a variable, and escape a config provider's. */
  private static final Pattern VARIABLE =
      Pattern.compile("\\$\\{[A-Z][A-Z0-9_]*(:?[-=][^}]*)?}|\\$\\$\\{");

  /** Where Strimzi passes such text on as it is. */
  private static final Set<String> FREE_TEXT =
      Set.of("annotations", "status", "logging", "metrics", "env", "jvmOptions");

  private final List<Manifest> manifests = new ArrayList<>();
  private final Kustomizations kustomizations = new Kustomizations();
  private final Set<Path> seen = new HashSet<>();
  private final List<String> refusals = new ArrayList<>();

  private StrimziFiles() {}

  /**
   * Strimzi's resources, and the KafkaClusters among the files.
   *
   * @throws CommandException if the files do not show the resources as Kubernetes would get them
   */
  public static List<Manifest> read(List<String> names, InputStream standardInput) {
    StrimziFiles files = new StrimziFiles();
    ManifestFiles.forEachText(
        names, standardInput, (file, text) -> files.add(file, text, names.contains(file)));
    List<Path> rendered = files.kustomizations.outermost();
    if (!rendered.isEmpty()) {
      throw new CommandException(
          "%s is a kustomization, which may change the resources. Render it%s: %s"
              .formatted(
                  rendered.get(0),
                  rendered.size() == 1 ? "" : ", or another of " + rendered,
                  pipe("kubectl kustomize %s", rendered.get(0))));
    }
    if (!files.refusals.isEmpty()) {
      throw new CommandException(files.refusals.get(0));
    }
    return files.manifests;
  }

  private void add(String file, String text, boolean named) {
    boolean piped = file.equals(ManifestFiles.STANDARD_INPUT);
    if (!piped) {
      Path path = Path.of(file);
      if (!seen.add(path.toAbsolutePath().normalize())) {
        return;
      }
      if (Kustomizations.isOne(path)) {
        kustomizations.add(path, text);
        return;
      }
    }
    if (!named && !piped && !RELEVANT.matcher(text).find()) {
      return;
    }
    ManifestFiles own = new ManifestFiles(new ArrayList<>(), new ArrayList<>());
    own.add(file, text, root -> WrappedResources.in(file, root));
    if (!piped && (!own.manifests().isEmpty() || !own.unreadable().isEmpty())) {
      kustomizations.addResourceFile(Path.of(file));
    }
    boolean template =
        own.unreadable().isEmpty()
            ? own.manifests().stream()
                .anyMatch(found -> HELM_ACTION.matcher(found.content().toString()).find())
            : hasAction(text, own.unreadable().get(0));
    if (template) {
      refusals.add(templateRefusal(file, text, piped));
    }
    own.unreadable()
        .forEach(error -> refusals.add(file + ":" + error.line() + ": " + error.message()));
    own.manifests().stream()
        .filter(found -> hasVariable(found.content()) || found.name().contains("${"))
        .map(
            found ->
                found.place()
                    + ": This resource has variables, as in ${NAME}. Fill them in as you do when you deploy it, such as: "
                    + pipe("envsubst <%s", Path.of(piped ? "FILE" : file)))
        .forEach(refusals::add);
    manifests.addAll(own.manifests());
  }

  private static boolean hasVariable(JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .anyMatch(field -> !FREE_TEXT.contains(field.getKey()) && hasVariable(field.getValue()));
    }
    return VARIABLE.matcher(node.asText()).find()
        || node.valueStream().anyMatch(StrimziFiles::hasVariable);
  }

  /** Braces further down cannot be what the parser stopped at. */
  private static boolean hasAction(String text, LintFinding error) {
    return text.lines()
        .limit(error.line())
        .anyMatch(line -> line.matches("[^#]*(?<!\\$)\\{[{%].*"));
  }

  private static String templateRefusal(String file, String text, boolean piped) {
    Optional<Path> chart = piped ? Optional.empty() : chartOf(Path.of(file));
    if (chart.isEmpty() && !HELM_ACTION.matcher(text).find()) {
      return file
          + " is a template. Render it with its own tool, and pipe the result into kubectl castellan import --from-strimzi -f -";
    }
    return "%s is a Helm template. Render it, with your values: %s"
        .formatted(file, pipe("helm template %s", chart.orElse(Path.of("CHART"))));
  }

  private static Optional<Path> chartOf(Path file) {
    Path start = file.isAbsolute() ? file : Path.of(".").resolve(file);
    return Stream.iterate(start, Objects::nonNull, Path::getParent)
        .filter(directory -> directory.endsWith("templates"))
        .findFirst()
        .map(templates -> templates.resolve("..").normalize())
        .map(chart -> chart.toString().isEmpty() ? Path.of(".") : chart);
  }

  /** The command line that feeds what a command makes of this path to the import. */
  static String pipe(String command, Path path) {
    String text = path.toString();
    String word = text.matches("[\\w./+@:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    return command.formatted(word) + " | kubectl castellan import --from-strimzi -f -";
  }
}

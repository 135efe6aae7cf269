package dev.castellan.cli.manifest;

import dev.castellan.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * What {@code -f} names, read.
 *
 * @param unreadable an error for each file that is not YAML to its end
 */
public record ManifestFiles(List<Manifest> manifests, List<LintFinding> unreadable) {
  static final String STANDARD_INPUT = "(standard input)";
  private static final Pattern EXTENSION = Pattern.compile("(?i).*\\.(ya?ml|json)");
  private static final int MAX_BUFFER = 16 << 20;

  /** Reads files, directories with all below them, and {@code -} for the standard input. */
  public static ManifestFiles read(List<String> names, InputStream standardInput) {
    ManifestFiles files = new ManifestFiles(new ArrayList<>(), new ArrayList<>());
    forEachText(
        names,
        standardInput,
        (file, text) -> files.add(file, text, root -> YamlDocument.manifests(file, root)));
    return files;
  }

  /** Hands over the name and the text of each file. */
  static void forEachText(
      List<String> names, InputStream standardInput, BiConsumer<String, String> reader) {
    for (String name : names) {
      try {
        if (name.equals("-")) {
          reader.accept(STANDARD_INPUT, decode(standardInput.readAllBytes()));
        } else {
          for (Path file : filesIn(Path.of(name))) {
            reader.accept(file.toString(), decode(Files.readAllBytes(file)));
          }
        }
      } catch (IOException | UncheckedIOException e) {
        throw new CommandException(
            "Cannot read %s (%s: %s). Check its permissions."
                .formatted(name, e.getClass().getSimpleName(), e.getMessage()));
      }
    }
  }

  /** The parser copies a whole scalar each time it refills its buffer, so that must be seldom. */
  static Iterable<Node> documents(String text) {
    LoadSettings settings =
        LoadSettings.builder()
            .setBufferSize(Math.min(text.length() + 1, MAX_BUFFER))
            .setCodePointLimit(256 << 20)
            .setAllowNonScalarKeys(true)
            .setMaxAliasesForCollections(100_000)
            .build();
    return new Compose(settings).composeAllFromString(text);
  }

  private static List<Path> filesIn(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw new CommandException(
          path + " does not exist. Give -f a file, a directory, or - for the standard input.");
    }
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(file -> EXTENSION.matcher(file.toString()).matches())
          .filter(file -> !("/" + path.relativize(file)).replace('\\', '/').contains("/."))
          .filter(Files::isRegularFile)
          .sorted()
          .toList();
    }
  }

  void add(String file, String text, Function<Node, List<Manifest>> inDocument) {
    try {
      for (Node root : documents(text)) {
        manifests.addAll(inDocument.apply(root));
      }
    } catch (YamlDocument.MalformedException e) {
      refuse(file, e.line, String.valueOf(e.getMessage()));
    } catch (MarkedYamlEngineException e) {
      refuseSyntax(file, text, e);
    } catch (ReaderException e) {
      int line = (int) text.chars().limit(e.getPosition()).filter(c -> c == '\n').count() + 1;
      refuse(
          file,
          line,
          "The character U+%04X cannot be in YAML. Remove it, and save the file as UTF-8."
              .formatted(e.getCodePoint()));
    } catch (YamlEngineException e) {
      refuse(file, 1, "This is not YAML: " + e.getMessage());
    } catch (StackOverflowError e) {
      refuse(file, 1, "The file nests too deeply to be a manifest.");
    }
  }

  /** The parser blames a later line for a no-break space, which looks like any other. */
  private void refuseSyntax(String file, String text, MarkedYamlEngineException failure) {
    int line = failure.getProblemMark().map(Mark::getLine).orElse(0) + 1;
    List<String> lines = text.lines().limit(line).toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).matches("[^#]*\u00a0.*")) {
        refuse(
            file,
            i + 1,
            "This line has a no-break space, as text from a web page often does. Type a plain space in its place.");
        return;
      }
      if (lines.get(i).startsWith("```")) {
        refuse(
            file, i + 1, "This line is a Markdown code fence. Remove it, and the one at the end.");
        return;
      }
    }
    String problem = failure.getProblem().lines().findFirst().orElse("");
    refuse(
        file,
        line,
        "This is not YAML: " + problem + ". Check the indentation and quotes up to here.");
  }

  private void refuse(String file, int line, String message) {
    unreadable.add(new LintFinding(LintFinding.ERROR, file, line, null, message));
  }

  /** PowerShell writes UTF-16, and files joined by cat have a byte-order mark in the middle. */
  private static String decode(byte[] bytes) {
    boolean wide =
        bytes.length >= 2 && (bytes[0] == -1 && bytes[1] == -2 || bytes[0] == -2 && bytes[1] == -1);
    Charset charset = wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    String text =
        new String(bytes, charset)
            .replace("\r\n", "\n")
            .replace('\r', '\n')
            .replace("\n\uFEFF", "\n");
    text = text.startsWith("\uFEFF") ? text.substring(1) : text;
    // JSON may be indented with tabs, and has none inside its strings.
    return text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : text;
  }
}

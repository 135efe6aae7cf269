package dev.castellan.broker.tools;

import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.ToolAddresses;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs one of Kafka's tools in this JVM. */
public final class ToolLauncher {
  private ToolLauncher() {}

  /** Takes the directory that stands for the pod's root, a script's name, and its arguments. */
  public static void main(String[] words) throws Throwable {
    KafkaTool tool =
        KafkaTool.of(words[1])
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        words[1] + " is no tool of Kafka's. Use a name from /opt/kafka/bin."));
    List<String> arguments =
        arguments(
            Path.of(words[0]), new ToolCommand(tool, List.of(words).subList(2, words.length)));
    MethodHandles.publicLookup()
        .findStatic(mainClass(tool), "main", MethodType.methodType(void.class, String[].class))
        .invokeExact(arguments.toArray(new String[0]));
  }

  /** In a pod that is no node, the tools are Kafka's own. */
  static List<String> arguments(Path root, ToolCommand typed) throws IOException {
    Path directory = root.toAbsolutePath().normalize().resolve(PodLayout.SETTINGS_DIR.substring(1));
    Path addresses = directory.resolve(PodLayout.TOOL_ADDRESSES);
    return Files.exists(addresses)
        ? typed.asAdministrator(
            ToolAddresses.parse(Files.readString(addresses)),
            directory.resolve(PodLayout.ADMIN_SETTINGS).toString())
        : typed.arguments();
  }

  static Class<?> mainClass(KafkaTool tool) throws ClassNotFoundException {
    ClassLoader loader = ToolLauncher.class.getClassLoader();
    return loader.loadClass(
        tool.classNames()
            .filter(name -> loader.getResource(name.replace('.', '/') + ".class") != null)
            .findFirst()
            .orElseThrow(() -> new ClassNotFoundException("This Kafka has no " + tool.script())));
  }
}

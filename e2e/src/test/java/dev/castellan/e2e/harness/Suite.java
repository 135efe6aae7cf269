package dev.castellan.e2e.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * Around every test, without being named: installs the operator, prints progress, and keeps the
 * evidence of a failure.
 */
public final class Suite
    implements BeforeAllCallback,
        BeforeTestExecutionCallback,
        AfterTestExecutionCallback,
        LifecycleMethodExecutionExceptionHandler {
  private final Map<String, Instant> started = new ConcurrentHashMap<>();

  @Override
  public void beforeAll(ExtensionContext context) {
    if (context.getRequiredTestClass().isAnnotationPresent(InstallsOperator.class)) {
      return;
    }
    try {
      Castellan.installOnce();
    } catch (AssertionError failure) {
      keepEvidence("install", failure);
      throw failure;
    }
  }

  @Override
  public void beforeTestExecution(ExtensionContext context) {
    started.put(context.getUniqueId(), Instant.now());
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    String name = testName(context);
    System.out.printf(
        "%s %4d s  %s%n",
        context
            .getExecutionException()
            .map(failure -> failure instanceof TestAbortedException ? "skip  " : "FAILED")
            .orElse("ok    "),
        Duration.between(started.remove(context.getUniqueId()), Instant.now()).toSeconds(),
        name);
    context
        .getExecutionException()
        .filter(failure -> !(failure instanceof TestAbortedException))
        .ifPresent(failure -> keepEvidence(name.replace('#', '.'), failure));
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    keepEvidence(context.getRequiredTestClass().getSimpleName(), failure);
    throw failure;
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    String name = testName(context).replace('#', '.');
    System.out.println("FAILED after   " + name);
    keepEvidence(name + ".after", failure);
    throw failure;
  }

  private static String testName(ExtensionContext context) {
    return context.getRequiredTestClass().getSimpleName()
        + "#"
        + context.getRequiredTestMethod().getName();
  }

  public static void keepEvidence(String name, Throwable failure) {
    Path folder = Path.of("e2e/target/failures", name);
    System.out.println(failure + "\nEvidence: " + folder);
    try {
      Files.createDirectories(folder);
      Files.writeString(
          folder.resolve("resources.yaml"),
          Command.attempt(
                  "", "kubectl", "get", "castellan,sts,pods,pvc,pdb,svc,cm", "-A", "-o", "yaml")
              .all());
      Files.writeString(
          folder.resolve("overview.txt"),
          Command.attempt("", "kubectl", "get", "castellan,pods,pvc", "-A", "-o", "wide").all()
              + Command.attempt(
                      "",
                      "kubectl",
                      "get",
                      "events",
                      "-A",
                      "--sort-by",
                      ".metadata.creationTimestamp")
                  .all());
      if (Pods.areProcesses()) {
        Command.attempt("", "cp", "-r", Pods.state().resolve("log").toString(), folder.toString());
      }
    } catch (IOException unwritable) {
      failure.addSuppressed(unwritable);
    }
  }
}

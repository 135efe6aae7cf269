package dev.castellan.operator;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.http.HttpClient;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.castellan");

  @ParameterizedTest
  @ValueSource(strings = {"topic", "cluster", "user", "query", "backup", "connect", "connector"})
  void onlyTheWiringKnowsAFeature(String feature) {
    String inside = "dev.castellan.operator." + feature + "..";
    noClasses()
        .that()
        .resideOutsideOfPackages(inside, "dev.castellan.operator")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(inside)
        .check(CODE);
  }

  @Test
  void theBatchControllerKnowsOnlyKubernetes() {
    noClasses()
        .that()
        .resideInAPackage("dev.castellan.operator.batch..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("org.apache.kafka..", "dev.castellan.operator..")
                .and(resideOutsideOfPackages("..operator.batch..", "..operator.kubernetes..")))
        .check(CODE);
  }

  @Test
  void onlyTheTopicControllerSchedules() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(TopicController|TopicWorkQueue)(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("TopicWorkQueue")
        .check(CODE);
  }

  @Test
  void theTopicControllersPackagesFormNoCycle() {
    slices().matching("dev.castellan.operator.topic.(*)").should().beFreeOfCycles().check(CODE);
  }

  @Test
  void coreDecidesWithoutAClient() {
    noClasses()
        .that()
        .resideInAPackage("dev.castellan.core..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Admin.class, KubernetesClient.class, HttpClient.class)
        .check(CODE);
  }

  @Test
  void theKubernetesSideKnowsNoKafka() {
    noClasses()
        .that()
        .resideInAPackage("dev.castellan.operator.kubernetes..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "dev.castellan.operator.kafka..")
        .check(CODE);
  }

  @Test
  void markersNeedOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.castellan.core.marker..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("java..", "org.jspecify..", "dev.castellan.core.marker..")
        .check(CODE);
  }

  @Test
  void theBrokerKnowsNoKubernetes() {
    noClasses()
        .that()
        .resideInAPackage("dev.castellan.broker..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.fabric8..", "dev.castellan.crds..", "dev.castellan.operator..")
        .check(CODE);
  }
}

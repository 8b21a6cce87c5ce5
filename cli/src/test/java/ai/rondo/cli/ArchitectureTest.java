package ai.rondo.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The layering that docs/architecture.md describes. It lives here because cli sees every module.
 */
class ArchitectureTest {
  private static final JavaClasses RONDO =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("ai.rondo");

  /** Each layer may use only those before it. Maven holds the order of the modules above these. */
  private static final List<String[]> LAYERS =
      List.of(
          new String[] {"ai.rondo.error"},
          new String[] {"ai.rondo.tensor", "ai.rondo.internal.tensor"},
          new String[] {"ai.rondo.internal.kernel.."},
          new String[] {"ai.rondo.internal.operator"},
          new String[] {"ai.rondo.internal.ops.."},
          new String[] {"ai.rondo.internal.plan", "ai.rondo.internal.fuse"},
          new String[] {"ai.rondo.internal.compile"},
          new String[] {"ai.rondo.internal.stream", "ai.rondo.training"},
          new String[] {"ai.rondo.models"},
          new String[] {"ai.rondo.data"},
          new String[] {"ai.rondo.conformance"},
          new String[] {"ai.rondo.cli"});

  @Test
  void aLayerUsesOnlyThoseBelowIt() {
    for (int lower = 0; lower < LAYERS.size(); lower++) {
      for (String[] upper : LAYERS.subList(lower + 1, LAYERS.size())) {
        noClasses()
            .that()
            .resideInAnyPackage(LAYERS.get(lower))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(upper)
            .check(RONDO);
      }
    }
  }

  @Test
  void operatorFamiliesFormNoCycle() {
    slices().matching("ai.rondo.internal.ops.(*)..").should().beFreeOfCycles().check(RONDO);
  }

  @Test
  void theEngineKnowsNoOperator() {
    noClasses()
        .that()
        .resideInAPackage("ai.rondo.internal.plan")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("ai.rondo.internal.ops..")
        .check(RONDO);
  }

  @Test
  void theVectorApiIsReachedOnlyByName() {
    noClasses()
        .that()
        .resideOutsideOfPackage("ai.rondo.internal.kernel.vector")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jdk.incubator.vector", "ai.rondo.internal.kernel.vector")
        .check(RONDO);
  }

  @Test
  void eachLibraryStaysInItsPlace() {
    Map.of(
            "com.google.protobuf..",
            "ai.rondo.internal.onnx",
            "org.apache.commons.csv..",
            "ai.rondo.internal.csv")
        .forEach(
            (library, home) ->
                noClasses()
                    .that()
                    .resideOutsideOfPackage(home)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(library)
                    .check(RONDO));
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    List<JavaMember> members =
        RONDO.that(describe("are public API", ArchitectureTest::isPublicApi)).stream()
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();
    assertThat(members)
        .isNotEmpty()
        .allSatisfy(
            member ->
                assertThat(member.getAllInvolvedRawTypes())
                    .as(member.getFullName())
                    .noneMatch(
                        type ->
                            type.getName().contains(".internal.")
                                || type.getName().startsWith("com.google.")));
  }

  private static boolean isPublicApi(JavaClass type) {
    return !type.getPackageName().contains(".internal.")
        && type.getModifiers().contains(JavaModifier.PUBLIC);
  }
}
